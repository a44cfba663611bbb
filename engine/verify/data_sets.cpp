#include "engine/verify/data_sets.h"

#include <cstring>

#include "engine/base/error.h"

namespace warpdial {
namespace {

TraceReport probe(const Plan& plan, Blocks blocks, const std::stop_token& stop) {
  constexpr uint64_t kBudget = 200'000'000;
  const Launch& launch = plan.launch();
  const bool whole = blocks == Blocks::All && launch.grid.count() <= kMaxTracedWarps / launch.warpsPerBlock();
  return traceAndAnalyse(plan.job(),
                         {.allBlocks = whole,
                          .stopsWhenCutShort = true,
                          .allowsUntraceable = true,
                          .totalBudget = kBudget,
                          .checksGlobalMemory = false},
                         stop);
}

bool isWorse(const TraceReport& now, const TraceReport& before) {
  constexpr uint64_t kSlackBytes = 1 << 20;
  if (now.truncated && !before.truncated) return true;
  if (now.unfollowed != before.unfollowed) return true;
  for (const Finding& finding : now.findings) {
    const auto isAlike = [&](const Finding& old) { return old.kind == finding.kind && old.line == finding.line; };
    if (finding.severity() != Severity::Advice && std::ranges::none_of(before.findings, isAlike)) return true;
  }
  for (size_t i = 0; i < now.regions.size() && i < before.regions.size(); ++i) {
    const Region& region = now.regions[i];
    const Region& old = before.regions[i];
    if (region.leadBytes > old.leadBytes || region.bytes > 4 * old.bytes + kSlackBytes) return true;
  }
  return false;
}

bool onlyWrites(const Plan& plan, const TraceReport& trace, const std::string& name) {
  const std::vector<Buffer>& buffers = plan.experiment.buffers;
  const auto region = std::ranges::find(buffers, name, &Buffer::name) - buffers.begin();
  if (region == std::ssize(buffers)) return true;
  std::vector<const TraceReport*> launches{&trace};
  launches.reserve(trace.otherLaunches.size() + 1);
  for (const OtherLaunch& other : trace.otherLaunches) launches.push_back(other.report.get());
  bool writes = false;
  for (const TraceReport* launch : launches) {
    for (const AccessSummary& access : launch->accesses) {
      if (access.site.region != region) continue;
      if (access.site.operation != Operation::Store) return false;
      writes = true;
    }
  }
  return writes;
}

/// Whether there was a negative number. A mask such as -1e9 is no term of a sum, so none becomes larger than 1.
bool mirrorNegatives(ElementType type, std::string& contents) {
  const unsigned size = elementBytes(type);
  const FillRule::Bits one = floatBits(type, 1);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(contents));
  bool found = false;
  for (size_t at = 0; at + size <= bytes.size(); at += size) {
    const double value = elementValue(type, &bytes[at]);
    if (value < -1) {
      std::memcpy(&bytes[at], &one, size);
    } else if (value < 0) {
      bytes[at + size - 1] &= std::byte{0x7F};
    }
    found = found || value < 0;
  }
  return found;
}

}  // namespace

std::vector<std::string> madeUpBuffers(const Plan& plan) {
  std::vector<std::string> names;
  for (const ArgumentSpec& argument : plan.manifest->arguments) {
    const auto* buffer = std::get_if<BufferSpec>(&argument.value);
    if (buffer == nullptr || buffer->fill != Fill::Random || buffer->namesFill || buffer->contents) continue;
    if (std::ranges::count(plan.experiment.buffers, argument.name, &Buffer::name) > 0) names.push_back(argument.name);
  }
  return names;
}

Plan withData(Plan plan, const DataSet& data) {
  for (Buffer& buffer : plan.experiment.buffers) {
    if (std::ranges::count(data.buffers, buffer.name) > 0) buffer.rule.fill = data.fill;
  }
  return plan;
}

bool breaksOn(const Plan& plan, const DataSet& data, Blocks blocks, const std::stop_token& stop) {
  return isWorse(probe(withData(plan, data), blocks, stop), probe(plan, blocks, stop));
}

OtherData otherDataFor(const Plan& plan, const Plan& reference, std::vector<std::string> madeUp,
                       const std::stop_token& stop) {
  OtherData other{.inputs = std::move(madeUp)};
  if (other.inputs.empty()) return other;
  const TraceReport own = probe(plan, Blocks::Sample, stop);
  const TraceReport theirs = probe(reference, Blocks::Sample, stop);
  std::erase_if(other.inputs, [&](const std::string& name) {
    return onlyWrites(plan, own, name) && onlyWrites(reference, theirs, name);
  });
  std::vector<std::string> candidates = other.inputs;
  // Where the tracer cannot follow a kernel, nothing shows which of its integers are indices.
  if (!own.unfollowed.empty() || !theirs.unfollowed.empty()) {
    for (const Plan* either : {&plan, &reference}) {
      for (const Buffer& buffer : either->experiment.buffers) {
        if (buffer.rule.type < ElementType::F16) std::erase(candidates, buffer.name);
      }
    }
  }
  if (candidates.empty()) return other;
  const auto suits = [&](const DataSet& data) {
    return !isWorse(probe(withData(plan, data), Blocks::Sample, stop), own) &&
           !isWorse(probe(withData(reference, data), Blocks::Sample, stop), theirs);
  };
  for (const Fill fill : kOtherFills) {
    DataSet data{.fill = fill, .buffers = candidates};
    if (!suits(data)) {
      data.buffers.clear();
      for (const std::string& name : candidates) {
        data.buffers.push_back(name);
        if (!suits(data)) data.buffers.pop_back();
      }
    }
    if (!data.buffers.empty()) other.sets.push_back(std::move(data));
  }
  return other;
}

std::optional<Plan> withoutNegatives(const Plan& plan, const std::stop_token& stop) {
  Plan positive = plan;
  bool changed = false;
  for (Buffer& buffer : positive.experiment.buffers) {
    if (buffer.rule.type < ElementType::F16) continue;
    if (buffer.contents) {
      std::string contents = buffer.contents->bytes;
      if (!mirrorNegatives(buffer.rule.type, contents)) continue;
      buffer.contents = makeBlob(std::move(contents));
      changed = true;
    } else if (std::ranges::count(kOtherFills, buffer.rule.fill) > 0) {
      buffer.rule.fill = Fill::Random;
      changed = true;
    }
  }
  if (!changed || isWorse(probe(positive, Blocks::Sample, stop), probe(plan, Blocks::Sample, stop)))
    return std::nullopt;
  return positive;
}

}  // namespace warpdial
