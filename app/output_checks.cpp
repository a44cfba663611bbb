#include "app/output_checks.h"

#include "engine/base/error.h"
#include "engine/experiment/npy.h"
#include "engine/platform/files.h"
#include "engine/propose/open_file.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

/// The kernel that --compare names. `text` is "KERNEL", "FILE.cu" or "FILE.cu:KERNEL".
FileRequest counterpartRequest(const std::string& text, const Session& session) {
  size_t end = std::string::npos;
  for (const std::string_view extension : {".cu", ".cuh", ".ptx"}) {
    if (const size_t at = (text + ':').rfind(std::string(extension) + ':'); at != std::string::npos)
      end = at + extension.size();
  }
  const auto& file = session.target.file;
  if (!file) fail("--compare is for files; a catalogue kernel is checked against its own reference");
  FileRequest request = *file;
  if (end == std::string::npos) {
    request.program.kernel = text;
    return request;
  }
  request.program.kernel = text.substr(std::min(end + 1, text.size()));
  const FileRequest other = requestFor(text.substr(0, end));
  // The user has named this file, so it need not be isolated as an experiment is.
  if (std::exchange(request.program.isolated, false)) {
    request.program.headers.clear();
    request.program.includeDirectories.assign(1, {});
  }
  std::tie(request.path, request.program.fileName, request.program.source, request.program.language,
           request.program.includeDirectories[0]) =
      std::tie(other.path, other.program.fileName, other.program.source, other.program.language,
               other.program.includeDirectories[0]);
  return request;
}

void save(const Output& output, const fs::path& path, OutputCheck& check) {
  if (output.buffer.bytes() > 4 * kMaxArrayBytes)
    fail("{} is over the limit of {} for saving", output.buffer.name, formatBytes(4 * kMaxArrayBytes));
  writeFile(path, formatNpy({.type = output.buffer.rule.type, .bytes = output.bytes()}));
  check.saved.push_back(path.string());
}

}  // namespace

std::string OutputCheck::message() const {
  if (compared && !difference) return "The output is as expected.";
  return describe();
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

  if (options.counterpart) request.otherKernel = counterpartRequest(*options.counterpart, session);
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
