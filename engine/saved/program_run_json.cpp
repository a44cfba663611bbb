#include "engine/saved/program_run_json.h"

#include "engine/measure/recording_json.h"
#include "engine/saved/finding_json.h"
#include "engine/saved/profile_json.h"
#include "engine/saved/program_json.h"
#include "engine/saved/run_json.h"
#include "engine/source/headers.h"

namespace warpdial {
namespace {

constexpr double kLatestMicroseconds = 1e18;

uint64_t readCount(const Field& field) { return field.integer(0); }
double readTime(const Field& field) { return field.number(-kLatestMicroseconds, kLatestMicroseconds); }
unsigned readStream(const Field& field) { return static_cast<unsigned>(field.integer(0, UINT32_MAX)); }

bool isWithinLimits(const Program& module) {
  const auto isShort = [](const auto& header) { return header.second.size() <= source::kMaxSourceBytes; };
  return module.source.size() <= source::kMaxSourceBytes && module.headers.size() <= source::kMaxHeaders &&
         std::ranges::all_of(module.headers, isShort);
}

/// If it fits, its sources are added to `sourceBytes`. The reader also counts them in its list of modules, and in
/// the shown launch.
bool fitsFile(const RecordedRun& kept, uint64_t& sourceBytes) {
  uint64_t total = sourceBytes;
  for (const Program& module : kept.experiment->modules) total += sourceBytesOf(module);
  for (const RecordedVariant& variant : kept.variants) total += sourceBytesOf(variant.module);
  if (total > kMostUsedSourceBytes / 3 || kept.experiment->buffers.size() > kMostSavedBuffers ||
      !std::ranges::all_of(kept.experiment->modules, isWithinLimits))
    return false;
  sourceBytes = total;
  return true;
}

Json launchTimeJson(Measurement measurement) {
  constexpr double kShortestMicroseconds = 1e-3;  // That a recording may have.
  if (auto& timing = measurement.timing) {
    for (double* time : {&timing->time.lowMicroseconds, &timing->time.microseconds, &timing->time.highMicroseconds})
      *time = std::max(*time, kShortestMicroseconds);
  }
  Json json = measurementJson(measurement);
  if (!measurement.timing) json["status"] = kStatusNames[measurement.status];
  return json;
}

Json launchJson(const LaunchRecord& launch) {
  Json json{{"index", launch.index},
            {"kernel", launch.kernel},
            {"file", launch.file},
            {"caller_file", launch.caller.file},
            {"caller_line", launch.caller.line}};
  addLaunchJson(launch.launch, json);
  json.update({{"stream", launch.stream},
               {"start_us", launch.startMicroseconds},
               {"time", launchTimeJson(launch.measurement)},
               {"verdict", kLaunchVerdictNames[launch.verdict]}});
  for (const Finding& finding : launch.findings) json["findings"].push_back(savedFindingJson(finding));
  if (!launch.whyUnchecked.empty()) json["why_unchecked"] = launch.whyUnchecked;
  return json;
}

LaunchRecord readLaunchRecord(const Field& field, const std::string& device, PartsReader& parts) {
  LaunchRecord launch;
  launch.index = readCount(field["index"]);
  launch.kernel = readLabel(field["kernel"]);
  launch.file = readLabel(field["file"]);
  launch.caller.file = readLabel(field["caller_file"]);
  launch.caller.line = static_cast<int>(field["caller_line"].integer(0, INT32_MAX));
  launch.launch = readLaunch(field);
  launch.stream = readStream(field["stream"]);
  launch.startMicroseconds = readTime(field["start_us"]);
  launch.measurement = readMeasurement(field["time"], device);
  if (!launch.measurement.timing) launch.measurement.status = field["time"]["status"].choice(kStatusNames);
  if (!launch.measurement.timing && launch.measurement.status == Status::Timed) field["time"].reject("a timing");
  launch.verdict = field["verdict"].choice(kLaunchVerdictNames);
  for (const Field& finding : field.items("findings")) launch.findings.push_back(readSavedFinding(finding));
  if (const auto why = field.find("why_unchecked")) launch.whyUnchecked = readLabel(*why);
  if (const auto kept = field.find("kept")) launch.kept = readRun(*kept, parts);
  return launch;
}

void addTotals(const ProgramRun& run, Json& json) {
  for (const TransferRecord& transfer : run.transfers) {
    json["transfers"].push_back({kTransferKindNames[transfer.kind], transfer.bytes, transfer.stream,
                                 transfer.startMicroseconds, transfer.microseconds});
  }
  for (const KernelTotals& totals : run.kernels) {
    json["kernels"].push_back({{"kernel", totals.kernel},
                               {"launches", totals.launches},
                               {"untimed", totals.untimed},
                               {"us", totals.microseconds},
                               {"verdict", kLaunchVerdictNames[totals.verdict]}});
  }
  for (const HostFinding& found : run.findings) {
    Json finding = savedFindingJson(found.finding);
    finding.update({{"file", found.file}, {"call", found.call}, {"count", found.count}});
    json["findings"].push_back(std::move(finding));
  }
}

void readTotals(const Field& field, ProgramRun& run) {
  for (const Field& transfer : field.items("transfers")) {
    const std::vector<Field> parts = transfer.tuple(5);
    run.transfers.push_back({.kind = parts[0].choice(kTransferKindNames),
                             .bytes = readCount(parts[1]),
                             .stream = readStream(parts[2]),
                             .startMicroseconds = readTime(parts[3]),
                             .microseconds = readTime(parts[4])});
  }
  for (const Field& totals : field.items("kernels")) {
    run.kernels.push_back({.kernel = readLabel(totals["kernel"]),
                           .launches = readCount(totals["launches"]),
                           .untimed = readCount(totals["untimed"]),
                           .microseconds = readTime(totals["us"]),
                           .verdict = totals["verdict"].choice(kLaunchVerdictNames)});
  }
  for (const Field& finding : field.items("findings")) {
    run.findings.push_back({.finding = readSavedFinding(finding),
                            .file = readLabel(finding["file"]),
                            .call = readLabel(finding["call"]),
                            .count = readCount(finding["count"])});
  }
}

}  // namespace

Json programRunJson(const ProgramRun& run, PartsWriter& parts) {
  Json json{{"name", run.name},
            {"device", toJson(portableProfile(run.profile))},
            {"simulated", run.simulated},
            {"ending", kEndingNames[run.ending]},
            {"ending_text", run.endingText},
            {"dropped_output_bytes", run.droppedOutputBytes},
            {"launch_count", run.launchCount},
            {"notes", run.notes}};
  if (run.exitCode) json["exit_code"] = *run.exitCode;
  // As data, since a program may print bytes that are no text.
  if (!run.output.empty()) json["stdout"] = parts.add(makeBlob(run.output));
  if (!run.errorOutput.empty()) json["stderr"] = parts.add(makeBlob(run.errorOutput));
  addTotals(run, json);
  Json launches = Json::array();
  uint64_t sourceBytes = 0;
  for (const auto& launch : run.launches) {
    Json& entry = launches.emplace_back(launchJson(*launch));
    if (launch->kept && fitsFile(*launch->kept, sourceBytes)) entry["kept"] = runJson(*launch->kept, parts);
  }
  json["launches"] = std::move(launches);
  return json;
}

ProgramRun readProgramRun(const Field& field, PartsReader& parts) {
  ProgramRun run;
  run.name = readLabel(field["name"]);
  run.profile = readProfile(field["device"]);
  run.simulated = field.flag("simulated");
  run.ending = field["ending"].choice(kEndingNames);
  // A run that was saved while it went on has come no further.
  if (run.ending == ProgramRun::Ending::Running) run.ending = ProgramRun::Ending::Stopped;
  run.endingText = readLabel(field["ending_text"]);
  if (const auto code = field.find("exit_code")) run.exitCode = static_cast<int>(code->integer(INT32_MIN, INT32_MAX));
  for (const auto& [key, text] : {std::pair("stdout", &run.output), {"stderr", &run.errorOutput}}) {
    if (const auto data = field.find(key)) *text = parts.data(*data)->bytes.substr(0, kMostOutputBytes);
  }
  run.droppedOutputBytes = readCount(field["dropped_output_bytes"]);
  run.launchCount = readCount(field["launch_count"]);
  for (const Field& note : field.items("notes")) run.notes.push_back(readLabel(note));
  readTotals(field, run);
  for (const Field& entry : field.items("launches")) {
    auto launch = std::make_shared<const LaunchRecord>(readLaunchRecord(entry, run.profile.name, parts));
    if (launch->index >= run.launchCount || (!run.launches.empty() && launch->index <= run.launches.back()->index))
      entry["index"].reject("above the one before it, and below 'launch_count'");
    run.launches.push_back(std::move(launch));
  }
  return run;
}

}  // namespace warpdial
