#include "ui/views/pipeline_text.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/analysis/pipeline_times.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

/// "full[1]", or "byte 8 of smem".
std::string sharedPlaceName(const Result& result, uint64_t address) {
  const std::vector<Region>& regions = result.trace.regions;
  Site site{.space = Space::Shared};
  for (int region = 0; region < std::ssize(regions); ++region) {
    if (regions[region].space == Space::Shared && address - regions[region].base < regions[region].bytes)
      site.region = region;
  }
  return elementAt(result, site, address);
}

std::string nameOfStage(std::optional<unsigned> stage) {
  if (!stage) return "shared memory";
  return fmt::format("stage {}", *stage);
}

std::string nameOfIssuer(const PipelineLog& log, const PipelineEvent& event) {
  if (event.rank == log.shownRank) return fmt::format("warp {}", event.warp);
  return fmt::format("warp {} of the block of rank {}", event.warp, event.rank);
}

std::string describeCopy(const Result& result, const PipelineBar& bar) {
  const PipelineLog& log = *result.trace.pipeline;
  const PipelineEvent& event = log.events[bar.event];
  std::string buffer = "memory";
  if (event.buffer != kNoRegion) buffer = result.trace.regions[event.buffer].name;
  std::string text = formatBytes(bar.bytes);
  if (bar.bytes > event.amount && event.kind != PipelineEvent::Kind::BulkStore) {
    text += fmt::format(" into {}, in several copies", nameOfStage(bar.stage));
  } else if (event.isLoad()) {
    text += fmt::format(" from {} into {}", buffer, nameOfStage(bar.stage));
  } else {
    text += fmt::format(" from shared memory to {}", buffer);
  }
  if (event.kind == PipelineEvent::Kind::BulkLoad && event.gate != PipelineGate::kNone)
    text += fmt::format(".\nThe bytes count towards {}", describeGate(result, log.gates[event.gate]));
  return text;
}

std::string describeWaitOf(const Result& result, const PipelineBar& bar) {
  const PipelineLog& log = *result.trace.pipeline;
  const PipelineEvent& event = log.events[bar.event];
  std::string text = fmt::format("warp {} waits for {}", event.warp, describeGate(result, log.gates[event.gate]));
  if (bar.kind == PipelineBar::Kind::Hang) return text + ", which never ends: see Findings";
  if (!bar.cause) return text;
  const PipelineEvent& cause = log.events[bar.cause->event];
  if (cause.isLoad() || cause.kind == PipelineEvent::Kind::BulkStore) {
    const std::string where = cause.isLoad() ? "into " + nameOfStage(bar.cause->stage) : "to global memory";
    return fmt::format("{}.\nIt ends as the last {} land, which line {} copies {}", text, formatBytes(cause.amount),
                       cause.line, where);
  }
  return fmt::format("{}.\nThe last to arrive is {}, on line {}", text, nameOfIssuer(log, cause), cause.line);
}

std::string deedOfBar(const Result& result, const PipelineBar& bar) {
  using Kind = PipelineBar::Kind;
  const PipelineLog& log = *result.trace.pipeline;
  const PipelineEvent& event = log.events[bar.event];
  const std::string who = nameOfIssuer(log, event);
  const std::string instructions = counted(event.before.instructions, "PTX instruction");
  switch (bar.kind) {
    case Kind::Issue: return fmt::format("{} starts a copy of {}", who, describeCopy(result, bar));
    case Kind::Load:
    case Kind::Store: return "in flight, " + describeCopy(result, bar);
    case Kind::Held:
      return fmt::format("{} holds these {} until their last read", nameOfStage(bar.stage), formatBytes(bar.bytes));
    case Kind::Product:
      return fmt::format(
          "the tensor cores multiply for {}, from {}", who,
          bar.stage || event.kind == PipelineEvent::Kind::Product ? nameOfStage(bar.stage) : "registers");
    case Kind::Read: return fmt::format("{} reads {}, among {}", who, nameOfStage(bar.stage), instructions);
    case Kind::Work: return fmt::format("{} runs {}, up to or from this line", who, instructions);
    case Kind::Wait:
    case Kind::Hang: return describeWaitOf(result, bar);
    case Kind::Arrival: return fmt::format("{} arrives at {}", who, describeGate(result, log.gates[event.gate]));
  }
  return {};
}

}  // namespace

std::string nameOfRow(const PipelineRow& row) {
  switch (row.kind) {
    case PipelineRow::Kind::Warps:
      if (row.warps == 1) return fmt::format("warp {}", row.firstWarp);
      return fmt::format("warps {}–{}", row.firstWarp, row.firstWarp + row.warps - 1);
    case PipelineRow::Kind::Stage: return nameOfStage(row.stage);
    case PipelineRow::Kind::OtherLoads: return "other loads";
    case PipelineRow::Kind::Stores: return "stores";
    case PipelineRow::Kind::Cluster: return "other blocks";
  }
  return {};
}

std::string_view roleOfRow(const PipelineRow& row) {
  if (row.isProducer()) return "producer";
  return row.isConsumer() ? "consumer" : "";
}

std::string headlineOf(const PipelineChart& chart) {
  unsigned producers = 0;
  unsigned consumers = 0;
  unsigned all = 0;
  for (const PipelineRow& row : chart.rows) {
    if (row.kind != PipelineRow::Kind::Warps) continue;
    all += row.warps;
    if (row.isProducer()) producers += row.warps;
    if (row.computes) consumers += row.warps;
  }
  const std::string stages = chart.stages == 0 ? "no asynchronous load" : counted(chart.stages, "stage");
  if (producers == 0 || consumers == 0) return fmt::format("{}, {}", stages, counted(all, "warp"));
  return fmt::format("{}, {} feeding {}", stages, counted(producers, "warp"), consumers);
}

std::string describeGate(const Result& result, const PipelineGate& gate) {
  switch (gate.kind) {
    case PipelineGate::Kind::Mbarrier:
      return fmt::format("phase {} of the mbarrier at {}", gate.phase, sharedPlaceName(result, gate.address));
    case PipelineGate::Kind::NamedBarrier: return fmt::format("barrier {}", gate.address);
    case PipelineGate::Kind::BlockBarrier: return "the block's barrier";
    case PipelineGate::Kind::ClusterBarrier: return "the cluster's barrier";
    case PipelineGate::Kind::Copies:
    case PipelineGate::Kind::BulkCopies: return fmt::format("its group {} of copies", gate.phase);
    case PipelineGate::Kind::Products: return fmt::format("its group {} of products", gate.phase);
  }
  return {};
}

std::string describeBar(const Result& result, const PipelineChart& chart, const PipelineBar& bar) {
  std::string text = fmt::format("Line {}: {}.", bar.line, deedOfBar(result, bar));
  if (const PipelineRow& row = chart.rows[bar.row]; row.kind == PipelineRow::Kind::Warps && row.warps > 1)
    text += fmt::format("\nIt stands for {}.", nameOfRow(row));
  if (bar.end > bar.start && bar.kind != PipelineBar::Kind::Hang)
    text += fmt::format("\n{} in the model", counted(std::llround(bar.end - bar.start), "cycle"));
  return text;
}

std::string describePipelineModel() {
  return fmt::format(
      "In the model a copy takes {} cycles, and 1 for each {} B; a tensor core 1 for {} multiply-adds of halves; any "
      "other instruction 1",
      PipelineCosts::kCopyLatency, PipelineCosts::kCopyBytesPerCycle, PipelineCosts::kHalfProductsPerCycle);
}

}  // namespace warpdial::ui
