#include "app/fix_output.h"
#include "app/json_output.h"
#include "app/line_output.h"
#include "app/program_output.h"

namespace warpdial::app {
namespace {

Json hostFindingJson(const HostFinding& host) {
  const Finding& finding = host.finding;
  Json json{{"kind", finding.kindName()},
            {"severity", kSeverityNames[finding.severity()]},
            {"lines", Json::array()},
            {"message", finding.message},
            {"file", textOrNull(host.file)},
            {"call", textOrNull(host.call)},
            {"count", host.count}};
  if (finding.line != 0) json["lines"].push_back(finding.line);
  return json;
}

/// They are estimated even on a GPU, since a running program is not sampled.
void addLinesOfLaunch(Json& json, const LaunchRecord& record) {
  const Measurement& estimated = record.modelled.status == Status::Pending ? record.measurement : record.modelled;
  if (record.summary && estimated.estimate) {
    addLines(json, record.summary->plan, &estimated.estimate->lines, {});
  } else if (!record.whyUnchecked.empty()) {
    addNoLines(json, record.whyUnchecked);
  } else {
    addNoLines(json, estimated.timing ? "the launch was not traced to its end without an error" : estimated.message);
  }
}

Json launchRecordJson(const LaunchRecord& record, const Profile& profile) {
  const Launch& launch = record.launch;
  Json json{{"index", record.index}};
  if (record.summary) {
    addResult(json, *record.summary);
  } else {
    json.update({{"kernel", record.kernel},
                 {"device", profile.name},
                 {"accesses", Json::array()},
                 {"findings", Json::array()},
                 {"traced_blocks", 0}});
    json["launch"] = {{"grid", launch.grid},
                      {"block", launch.block},
                      {"cluster", launch.cluster},
                      {"warps_per_block", launch.warpsPerBlock()},
                      {"idle_lanes", launch.idleLanes()},
                      {"dynamic_shared_bytes", launch.sharedBytes}};
  }
  json["verdict"] = kLaunchVerdictNames[record.verdict];
  if (!record.whyUnchecked.empty()) json["not_checked"] = record.whyUnchecked;
  const Measurement& measurement = record.measurement;
  addMeasurement(json, Manifest(), measurement);
  json["estimate"] = nullptr;
  if (measurement.estimate) json["estimate"] = estimateJson(*measurement.estimate, measurement.timing, profile);
  addLinesOfLaunch(json, record);
  json.update({{"file", textOrNull(record.file)},
               {"stream", record.stream},
               {"start_microseconds", record.startMicroseconds},
               {"kept", record.kept.has_value()},
               {"caller", nullptr}});
  if (record.caller.line != 0) json["caller"] = {{"file", record.caller.file}, {"line", record.caller.line}};
  return json;
}

}  // namespace

Json programRunJson(const ProgramRun& run, const ProgramFixes& fixes) {
  Json json = newDocument();
  json.update({{"stdout", run.output},
               {"stdout_bytes_dropped", run.droppedOutputBytes},
               {"exit_code", valueOrNull(run.exitCode)},
               {"ending", kEndingNames[run.ending]},
               {"message", fmt::format("{} {}", run.name, run.endingText)},
               {"device", run.profile.name},
               {"simulated", run.simulated},
               {"verdict", kLaunchVerdictNames[run.verdict()]},
               {"notes", run.notes},
               {"launch_count", run.launchCount}});
  for (const char* list : {"findings", "kernels", "launches", "transfers"}) json[list] = Json::array();
  for (const HostFinding& host : run.findings) json["findings"].push_back(hostFindingJson(host));
  for (const KernelTotals& totals : run.kernels)
    json["kernels"].push_back({{"kernel", totals.kernel},
                               {"launches", totals.launches},
                               {"untimed_launches", totals.untimed},
                               {"microseconds", totals.microseconds},
                               {"verdict", kLaunchVerdictNames[totals.verdict]}});
  for (const auto& record : run.launches) {
    Json& launch = json["launches"].emplace_back(launchRecordJson(*record, run.profile));
    launch["fixes"] = Json::array();
    if (const auto found = fixes.byLaunch.find(record->index); found != fixes.byLaunch.end()) {
      for (const Fix& fix : found->second.fixes) launch["fixes"].push_back(fixJson(fix, found->second.request));
    }
  }
  json["fixes_unfinished_at"] = valueOrNull(fixes.unfinished);
  for (const TransferRecord& transfer : run.transfers)
    json["transfers"].push_back({{"kind", kTransferKindNames[transfer.kind]},
                                 {"bytes", transfer.bytes},
                                 {"stream", transfer.stream},
                                 {"start_microseconds", transfer.startMicroseconds},
                                 {"microseconds", transfer.microseconds}});
  return json;
}

}  // namespace warpdial::app
