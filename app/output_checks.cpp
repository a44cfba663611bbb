#include "app/output_checks.h"

#include "app/kernel_options.h"
#include "engine/base/error.h"
#include "engine/experiment/npy.h"
#include "engine/platform/files.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

void save(const Output& output, const fs::path& path, OutputCheck& check) {
  if (output.buffer.bytes() > 4 * kMaxArrayBytes)
    fail("{} is over the limit of {} for saving", output.buffer.name, formatBytes(4 * kMaxArrayBytes));
  writeFile(path, formatNpy({.type = output.buffer.rule.type, .bytes = output.bytes()}));
  check.saved.push_back(path.string());
}

}  // namespace

std::string OutputCheck::message() const {
  if (compared && !difference) return fmt::format("The output is as expected{}.", describeData());
  return describe();
}

Json OutputCheck::dataJson() const {
  Json json = Json::object();
  if (otherData.empty()) return json;
  json["data_sets"].push_back(kFillNames[Fill::Random]);
  for (const DataSet& data : otherData) json["data_sets"].push_back(kFillNames[data.fill]);
  if (differingData) json.update({{"data_set", kFillNames[differingData->fill]}, {"filled", differingData->buffers}});
  return json;
}

OutputCheck checkOutputs(const Options& options, Session& session, const Plan& plan) {
  OutputCheck check;
  check.compared = !options.expectations.empty() || options.counterpart;
  if (options.dumps.empty() && !check.compared) return check;
  ComparisonRequest request{.tolerance = options.tolerance};
  for (const std::string& assignment : options.expectations) {
    const auto [name, path] = splitAssignment(assignment, "--expect");
    plan.experiment.bufferIndex(name);  // Fails for a wrong name, before the long work.
    request.arrays.push_back(readExpectedArray(name, path));
  }

  if (options.counterpart) {
    const auto& file = session.target.file;
    if (!file) fail("--compare is for files; a catalogue kernel is checked against its own reference");
    request.otherKernel = counterpartRequest(*options.counterpart, *file);
  }
  Gpu* gpu = session.benchmarker.device().guarded.get();
  const LaunchLimit limit = session.benchmarker.launchLimit(benchmarkOptions(options, {}), {});
  const auto compute = [&](const Plan& one) { return computeOutputs(one, gpu, limit); };
  const std::vector<Output> outputs = compute(plan);
  for (const std::string& dump : options.dumps) {
    if (dump.find('=') != std::string::npos) {
      const auto [name, path] = splitAssignment(dump, "--dump");
      save(outputs[plan.experiment.bufferIndex(name)], path, check);
      continue;
    }
    std::error_code ignored;
    fs::create_directories(dump, ignored);
    for (const Output& output : outputs) save(output, fs::path(dump) / (output.buffer.name + ".npy"), check);
  }

  static_cast<Comparison&>(check) = compareOutputs(plan, outputs, request, compute, session.compiler);
  return check;
}

}  // namespace warpdial::app
