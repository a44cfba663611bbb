#include "app/json_output.h"

#include "app/traffic_output.h"
#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/verdict.h"
#include "engine/estimate/flops.h"
#include "engine/estimate/speed_unit.h"
#include "engine/estimate/work_done.h"
#include "engine/experiment/recorded_data.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/plan/builds.h"
#include "engine/plan/shown_source.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial::app {
namespace {

Json accessJson(const AccessSummary& access, const ptx::Module& module) {
  const Site& site = access.site;
  Json json{{"line", site.line},   {"space", kSpaceNames[site.space]}, {"op", kOperationNames[site.operation]},
            {"bytes", site.bytes}, {"buffer", access.buffer},          {"requests", access.requests}};
  if (const auto source = module.sourceLines.find(site.line); source != module.sourceLines.end())
    json.update({{"source_file", source->second.file}, {"source_line", source->second.line}});
  if (site.via != Via::Plain) json["via"] = kViaNames[site.via];
  if (site.writtenBytes != 0) json["merged_from_bytes"] = site.writtenBytes;
  if (costsWavefronts(site.space)) {
    json["wavefronts"] = access.total.actual;
    json["ideal_wavefronts"] = access.total.ideal;
    if (site.isLoop()) json["load_wavefronts"] = access.total.loopLoads;
  } else if (costsSectors(site.space)) {
    json["sectors"] = access.total.actual;
    json["ideal_sectors"] = access.total.ideal;
    json["used_bytes"] = access.usedBytes;
    json["read_only"] = site.readOnly;
  } else if (access.total.ideal > 0) {
    json[fmt::format("{}s", costUnit(site.space))] = access.total.actual;
    json[fmt::format("ideal_{}s", costUnit(site.space))] = access.total.ideal;
  }
  return json;
}

Json bulkCopyJson(const BulkSummary& copy) {
  constexpr Names<BulkCopy::Direction, 3> kDirections{{"global-to-shared", "shared-to-global", "shared-to-shared"}};
  Json json{{"line", copy.global.site.line},
            {"direction", kDirections[copy.direction]},
            {"reduces", copy.reduces},
            {"multicast", copy.multicasts},
            {"buffer", textOrNull(copy.global.buffer)},
            {"shared_array", textOrNull(copy.sharedArray)},
            {"copies", copy.global.requests},
            {"shared_bytes", copy.sharedBytes},
            {"global_bytes", copy.global.usedBytes},
            {"sectors", copy.global.total.actual},
            {"tensor_map", nullptr}};
  if (const auto& map = copy.map) {
    json["tensor_map"] = {{"type", kTensorTypeNames[map->type]},
                          {"dims", std::vector(map->extents.begin(), map->extents.begin() + map->rank)},
                          {"box", std::vector(map->box.begin(), map->box.begin() + (map->isIm2col ? 2 : map->rank))},
                          {"swizzle", static_cast<unsigned>(map->swizzle)},
                          {"im2col", map->isIm2col}};
  }
  return json;
}

Json findingJson(const Finding& finding, const Launch& launch) {
  Json json{{"kind", finding.kindName()},
            {"severity", kSeverityNames[finding.severity()]},
            {"lines", finding.lines()},
            {"message", finding.message}};
  for (const unsigned thread : finding.threads) json["threads"].push_back(launch.block.position(thread));
  if (!finding.threads.empty()) json["block"] = launch.grid.position(finding.block);
  if (finding.otherBlock) json["other_block"] = launch.grid.position(*finding.otherBlock);
  if (finding.space) json["space"] = kSpaceNames[*finding.space];
  if (!finding.otherKernel.empty()) json["kernel"] = finding.otherKernel;
  if (finding.restsOnGuess) json["rests_on_guess"] = true;
  return json;
}

void addFile(Json& json, const OpenedFile& file, const Result& result) {
  if (const std::string& header = result.plan.kernel->header; !header.empty()) json["lines_in"] = header;
  json["kernels"] = file.kernels;
  json["notes"] = file.notes;
  json["proposals"] = Json::array();
  for (const Proposal& proposal : file.proposals)
    json["proposals"].push_back({{"name", proposal.name},
                                 {"value", proposal.value},
                                 {"from", kBasisNames[proposal.basis]},
                                 {"guessed", proposal.basis == Proposal::Basis::Guess}});
  json["buffers"] = Json::array();
  for (const Buffer& buffer : sizeFrom(result.plan, result.trace).experiment.buffers)
    json["buffers"].push_back({{"name", buffer.name},
                               {"type", kElementTypeNames[buffer.rule.type]},
                               {"count", buffer.rule.count},
                               {"guessed", buffer.grows}});
}

void addShownSource(Json& json, const Plan& plan) {
  json["shown_source"] = shownSource(plan);
  json["rung"] = nullptr;
  json["general_form"] = nullptr;
  const auto& form = plan.experiment.form;
  const Rung* rung = rungOf(plan);
  if (!form || rung == nullptr) return;
  json["rung"] = {{"title", rung->title},
                  {"number", form->rung + 1},
                  {"of", plan.manifest->ladder.size()},
                  {"tuned", rung->isTuned},
                  {"file", plan.program().fileName}};
  json["general_form"] = textOrNull(form->whyGeneral);
}

Json timingOrNull(const std::optional<Timing>& timing) {
  if (!timing) return nullptr;
  return timingJson(*timing);
}

void addTimeline(Json& json, const Timing& timing) {
  for (const Span& span : timing.timeline) {
    json["timeline"].push_back({{"kind", kSpanKindNames[span.kind]},
                                {"stream", span.stream},
                                {"start_microseconds", span.startMicroseconds},
                                {"end_microseconds", span.endMicroseconds}});
  }
}

}  // namespace

Json timingJson(const Timing& timing) {
  Json json{{"microseconds", timing.time.microseconds},
            {"gb_per_s", timing.gbPerSecond()},
            {"origin", kOriginNames[timing.origin]},
            {"device", timing.device},
            {"p10_microseconds", timing.time.lowMicroseconds},
            {"p90_microseconds", timing.time.highMicroseconds},
            {"samples", timing.time.samples},
            {"throttled", timing.time.throttled},
            {"useful_bytes", timing.usefulBytes},
            {"bytes_from", kBytesBasisNames[timing.basis]},
            {"bytes_counted_as", describeBytesBasis(timing)}};
  const FlopCount& flops = timing.flops;
  if (flops.count == 0) return json;
  json.update({{"gflop_per_s", timing.gflopPerSecond()},
               {"flop", flops.count},
               {"flop_from", flops.isStated ? "problem" : "traced"},
               {"flop_counted_as", describeFlopBasis(flops)}});
  if (!flops.isStated) json["flop_kind"] = kFlopKindNames[flops.kind];
  return json;
}

Json newDocument() { return {{"format", 1}}; }

void print(const Json& json) { fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace)); }

Json textOrNull(const std::string& text) {
  if (text.empty()) return nullptr;
  return text;
}

Json knobValueJson(const Knob& knob, int64_t value) {
  if (knob.choices.empty()) return value;
  return knob.format(value);
}

Json manifestJson(const Manifest& manifest, const Profile& profile) {
  const Settings defaults = resolve(manifest, initialSettings(manifest), profile);
  Json knobs = Json::array();
  for (const Knob& knob : manifest.knobs) {
    Json json{{"id", knob.id},
              {"label", knob.label},
              {"help", knob.help},
              {"default", knobValueJson(knob, defaults.knobs.at(knob.id))}};
    for (const int64_t stop : knob.stops) json["values"].push_back(knobValueJson(knob, stop));
    if (!knob.onlyStops) json.update({{"min", knob.minimum}, {"max", knob.maximum}});
    knobs.push_back(json);
  }
  return {{"id", manifest.id},
          {"title", manifest.title},
          {"summary", manifest.summary},
          {"block", manifest.block},
          {"knobs", knobs}};
}

void addStudies(Json& json, const Studies& studies) {
  for (const GpuRun& run : studies.gpus) {
    json["gpus"].push_back({{"id", run.id},
                            {"calibrated", run.calibrated},
                            {"timing", timingOrNull(run.measurement.timing)},
                            {"message", run.measurement.message}});
  }
  if (studies.roofline && studies.roofline->usesEarlierKernels) json["roofs_of_earlier_kernels"] = true;
  if (!studies.speedup) return;
  if (studies.speedup->usesEarlierKernels) json["transfers_of_earlier_kernel"] = true;
  json["speedup"] = Json::array();
  for (const Speedup::Point& point : studies.speedup->points) {
    json["speedup"].push_back({{"n", point.size},
                               {"cpu_microseconds", point.cpuMicroseconds},
                               {"timing", timingJson(point.gpu)},
                               {"transfer_microseconds", valueOrNull(point.transferMicroseconds)}});
  }
}

void addResult(Json& json, const Result& result) {
  const Plan& plan = result.plan;
  const Launch& launch = plan.launch();
  const KernelResources& resources = plan.kernel->resources;
  json["kernel"] = plan.kernel->name;
  json["device"] = plan.profile.name;
  json["calibration_file"] = textOrNull(plan.profile.calibrationFile);
  json["data"] = kDataOriginNames[dataOriginOf(*plan.manifest)];
  json["compiler"] = nullptr;
  if (const auto compiler = plan.kernel->compiler) {
    json["compiler"] = kCompilerNames[*compiler];
    json["build"] = describeBuild(plan);
    json["saved_ptx"] = plan.kernel->isSaved;
  }
  // A script's launch has values for knobs that no manifest describes.
  json["knobs"] = plan.manifest->knobs.empty() ? Json(plan.settings.knobs) : Json::object();
  for (const Knob& knob : plan.manifest->knobs)
    json["knobs"][knob.id] = knobValueJson(knob, plan.settings.knobs.at(knob.id));
  json["launch"] = {{"grid", launch.grid},
                    {"block", launch.block},
                    {"cluster", launch.cluster},
                    {"warps_per_block", launch.warpsPerBlock()},
                    {"idle_lanes", launch.idleLanes()},
                    {"dynamic_shared_bytes", launch.sharedBytes}};
  json["traced_blocks"] = result.trace.tracedBlocks;
  json["truncated"] = result.trace.truncated;
  json["verdict"] = kLaunchVerdictNames[verdictOf(result.trace, launch)];
  json["accesses"] = Json::array();
  for (const AccessSummary& access : result.trace.accesses)
    json["accesses"].push_back(accessJson(access, plan.kernel->module));
  for (const BulkSummary& copy : bulkCopiesOf(result.trace)) json["bulk_copies"].push_back(bulkCopyJson(copy));
  json["findings"] = Json::array();
  for (const Finding& finding : result.trace.findings) json["findings"].push_back(findingJson(finding, launch));
  addTraffic(json, result);
  json["merged_lines"] = result.trace.mergedLines;
  if (!result.trace.unfollowed.empty()) json["not_traced"] = result.trace.unfollowed;
  if (!result.trace.printed.empty()) json["printf"] = result.trace.printed;
  if (plan.manifest->isFile()) addFile(json, plan.manifest->file(), result);
  if (!plan.manifest->isUsersCode()) addShownSource(json, plan);
  json["occupancy"] = {{"blocks_per_sm", plan.occupancy.blocksPerSm},
                       {"warps_per_sm", plan.occupancy.warpsPerSm},
                       {"limited_by", kLimiterNames[plan.occupancy.limitedBy]},
                       {"fraction", plan.occupancy.fraction}};
  json["resources"] = {{"registers", resources.registers},
                       {"static_shared_bytes", resources.staticSharedBytes},
                       {"stack_bytes", resources.stackBytes},
                       {"spill_bytes", resources.spillBytes}};
}

Json estimateJson(const Estimate& estimate, const std::optional<Timing>& measured, const Profile& profile) {
  const TimeSpread& time = estimate.timing.time;
  Json json{{"microseconds", time.microseconds},
            {"low_microseconds", time.lowMicroseconds},
            {"high_microseconds", time.highMicroseconds},
            {"band_basis", estimate.bandBasis},
            {"calibrated", profile.calibrated},
            {"extrapolated", estimate.extrapolated},
            {"message", estimate.sentence(measured)},
            {"limits", Json::array()},
            {"conflicts", Json::array()}};
  for (const Estimate::Term& term : estimate.terms)
    json["limits"].push_back(
        {{"name", kLimitNames[term.limit]}, {"microseconds", term.microseconds}, {"share", term.share}});
  for (const Estimate::Conflict& conflict : estimate.conflicts)
    json["conflicts"].push_back({{"line", conflict.line}, {"microseconds_without", conflict.microsecondsWithout}});
  return json;
}

void addMeasurement(Json& json, const Manifest& manifest, const Measurement& measurement) {
  json["status"] = statusOf(measurement);
  json["message"] = textOrNull(noticeOf(measurement));
  json["timing"] = timingOrNull(measurement.timing);
  if (const auto& metric = manifest.metric; metric && measurement.timing) {
    json["timing"]["metric"] = {
        {"label", metric->label},
        {"unit", metric->unit},
        {"value", measurement.timing->metricAt(*metric, measurement.timing->time.microseconds)}};
  } else if (const SpeedUnit unit = SpeedUnit::forComparing(manifest, measurement.timing);
             unit.isFlops() && measurement.timing) {
    json["timing"]["metric"] = {
        {"label", unit.label()}, {"unit", unit.name()}, {"value", unit.of(*measurement.timing)}};
  }
  if (measurement.timing) addTimeline(json["timing"], *measurement.timing);
  if (measurement.compared) json["output_differs"] = measurement.difference.has_value();
  if (measurement.difference) json["difference"] = *measurement.difference;
  json["check"] = nullptr;
  if (const auto& verdict = measurement.verdict) {
    json["check"] = {{"correct", !verdict->mismatch},
                     {"checked_elements", verdict->checkedElements},
                     {"elements", verdict->totalElements}};
  }
}

}  // namespace warpdial::app
