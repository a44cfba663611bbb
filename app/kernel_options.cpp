#include "app/kernel_options.h"

#include "engine/base/error.h"
#include "engine/propose/open_file.h"
#include "engine/source/tokens.h"

namespace warpdial::app {
namespace {

constexpr std::string_view kKernelAxis = "kernel";

bool listsKernels(const std::string& text) { return !kernelsListedIn(text).empty(); }

}  // namespace

FileRequest counterpartRequest(const std::string& text, const FileRequest& target) {
  size_t end = std::string::npos;
  for (const std::string_view extension : {".cu", ".cuh", ".ptx"}) {
    if (const size_t at = (text + ':').rfind(std::string(extension) + ':'); at != std::string::npos)
      end = at + extension.size();
  }
  FileRequest request = target;
  request.recorded = nullptr;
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

std::vector<std::string> kernelsListedIn(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)) != kKernelAxis) return {};
  const std::string_view list = trim(text.substr(equals + 1));
  if (list.find_first_not_of("0123456789,^<e ") == std::string_view::npos && list.find_first_of("0123456789") == 0)
    return {};
  // The commas of "tiled<16, 4>" part no kernels.
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char letter : list) {
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (letter == ',' && depth == 0) {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  for (std::string& name : names) name = std::string(trim(name));
  return names;
}

SweptKernels sweptKernels(const Options& options) {
  const auto namesKernels = [](const std::string& text) { return text == kKernelAxis || listsKernels(text); };
  const auto over = std::ranges::find_if(options.over, namesKernels);
  if (over == options.over.end()) return {};
  MeasurementStore unused;
  const std::optional<FileRequest> file = targetOf(options, unused).file;
  if (!file) return {};
  if (std::ranges::count_if(options.over, namesKernels) > 1) fail("--over names kernel twice");
  std::vector<std::string> names = kernelsListedIn(*over);
  if (names.empty()) {
    names = kernelsOf(*file);
    if (names.size() < 2) names.clear();
  }
  std::string reference = options.kernel;
  for (std::string& name : names) {
    if (name.empty()) fail("--over {} lacks a name; write it as kernel=a,b", *over);
    const FileRequest request = counterpartRequest(name, *file);
    if (request.path == file->path && !request.program.kernel.empty()) {
      name = request.program.kernel;
      if (reference.empty()) reference = name;
    }
    if (std::ranges::count(names, name) > 1) fail("--over names the kernel {} twice", name);
  }
  return {.names = names, .reference = reference};
}

Axis parseSharedAxis(const std::vector<std::shared_ptr<const Manifest>>& kernels, std::string_view text) {
  for (const auto& manifest : kernels) {
    if (hasAxis(*manifest, trim(text.substr(0, text.find('='))))) return parseSweptAxis(*manifest, text);
  }
  return parseSweptAxis(*kernels.front(), text);  // It fails, and lists the knobs.
}

AxisValues parseSharedValues(const std::vector<std::shared_ptr<const Manifest>>& kernels,
                             const std::vector<std::string>& assignments, std::string_view option) {
  AxisValues values;
  for (const std::string& assignment : assignments) {
    const auto [id, text] = splitAssignment(assignment, option);
    values[id] = parseSharedAxis(kernels, id).knob.parse(text);
  }
  return values;
}

std::shared_ptr<const Manifest> openBare(Session& session, FileRequest request) {
  const FileRequest bare{.program = std::move(request.program), .path = request.path, .original = request.original};
  return openFile(bare, session.benchmarker.device().profile, session.compiler);
}

PinnedRun pinnedRun(Session& session, const Result& result, const Measurement& measurement) {
  const Options& options = session.options;
  const Plan& plan = result.plan;
  std::vector<std::string> knobs = options.pins;
  const auto named = std::ranges::find_if(options.pins, listsKernels);
  if (named == options.pins.end() || !session.target.file) return {.pin = session.pin(plan)};
  const std::vector<std::string> names = kernelsListedIn(*named);
  if (std::erase_if(knobs, listsKernels) > 1 || names.size() > 1 || names[0].empty())
    fail("--pin takes one kernel; warpdial sweep --over kernel=a,b,c ranks several");

  const FileRequest other = counterpartRequest(names[0], *session.target.file);
  const std::vector manifests{plan.manifest, openBare(session, other)};
  const AxisValues values = parseSharedValues(manifests, knobs, "--pin");
  const AxisValues common = parseSharedValues(manifests, options.knobs, "--set");
  const KernelRunner::Setup setup{.reference = plan.manifest,
                                  .start = plan.settings,
                                  .common = common,
                                  .tracing = {.allBlocks = options.allBlocks, .allowsUntraceable = true},
                                  .measuring = benchmarkOptions(options, {.coverage = Coverage::Sample})};
  KernelRun pinned = KernelRunner(setup, session.benchmarker).run(names[0], other, values);
  if (!pinned.measurement.timing) fail("the pinned run has no timing: {}", pinned.measurement.message);

  const Manifest& manifest = *plan.manifest;
  Pin pin;
  pin.timing = *pinned.measurement.timing;
  pin.kernel = names[0];
  pin.identity = identityOf(manifest);
  pin.settings = resolve(manifest, withValues(manifest, plan.settings, plan.profile, values), plan.profile);
  KernelRun present{.kernel = plan.kernel->name, .result = result, .measurement = measurement, .isReference = true};
  present.problem = plan.settings.knobs;
  PinnedRun both{.pin = pin, .kernels = {std::move(present), std::move(pinned)}};
  rankByTime(both.kernels);
  return both;
}

}  // namespace warpdial::app
