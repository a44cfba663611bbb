#include "tests/support/support.h"

#include <random>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/compile/compiler.h"
#include "engine/experiment/axis.h"
#include "engine/trace/tracer.h"
#include "kernels/catalogue.h"

namespace warpdial::testing {
namespace {

class NoFaults : public TraceObserver {
 public:
  void beginBlock(uint64_t /*block*/) override {}
  void onRequest(const Site& /*site*/, const Request& /*request*/) override {}
  void onFault(const Fault& fault) override { fail("thread {} faults on line {}", fault.thread, fault.site.line); }
};

}  // namespace

Compiler& sharedCompiler() {
  static Compiler compiler;
  return compiler;
}

Plan planSource(const std::string& source, const FileLaunch& launch, const Profile& profile) {
  const auto manifest = std::make_shared<Manifest>();
  manifest->id = "test.cu";
  manifest->program = {"test.cu", source, launch.kernel, {}, {}};
  for (const std::string& assignment : launch.arguments) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    manifest->arguments.push_back(parseArgument(name, value));
  }
  return makePlan(manifest, {{}, launch.block, launch.grid, launch.sharedBytes}, profile, sharedCompiler());
}

std::string dataPath(std::string_view name) {
  // The tests may have been carried to a machine with a GPU, and run from a checkout there.
  const std::filesystem::path near = std::filesystem::path("tests/data") / name;
  return std::filesystem::exists(TEST_DATA) ? std::filesystem::path(TEST_DATA) / name : std::filesystem::absolute(near);
}

FileRequest requestOf(const std::string& source, const std::string& kernel, const Strings& given) {
  FileRequest request = source.ends_with(".cu") ? requestFor(source) : FileRequest{{"test.cu", source, {}, {}, {}}};
  request.program.kernel = kernel;
  for (const std::string& assignment : given) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    if (name == "block" || name == "grid") {
      (name == "block" ? request.block : request.grid) = parseExtents(value, name);
    } else if (name == "smem") {
      request.sharedBytes = value;
    } else {
      request.set(parseArgument(name, value));
    }
  }
  return request;
}

Plan planFile(const FileRequest& request, const Strings& assignments, const Profile& profile) {
  const auto manifest = openFile(request, profile, sharedCompiler());
  return makePlan(manifest, settingsOf(*manifest, assignments), profile, sharedCompiler());
}

std::shared_ptr<const Manifest> kernelNamed(std::string_view id) { return findKernel(builtInCatalogue(), id); }

Settings settingsOf(const Manifest& manifest, const Strings& assignments) {
  Settings settings = initialSettings(manifest);
  for (const std::string& assignment : assignments) setKnob(manifest, assignment, settings);
  return settings;
}

Plan planKernel(std::string_view id, const Strings& assignments, const Profile& profile) {
  return makePlan(kernelNamed(id), settingsOf(*kernelNamed(id), assignments), profile, sharedCompiler());
}

std::vector<std::pair<std::string, Strings>> kernelVariants() {
  std::vector<std::pair<std::string, Strings>> variants{
      {"copy", {"n=10007"}},
      {"copy", {"n=10007", "width=1", "stride=3", "offset=5", "items=4"}},
      {"copy", {"n=10007", "width=2", "stride=32", "items=16"}},
      {"copy", {"n=10007", "width=8", "offset=32", "items=8"}},
      {"copy", {"n=100007", "width=16", "stride=2", "offset=1", "items=2"}},
      {"daxpy", {"n=3001"}},
      {"daxpy", {"n=3001", "doubles=2"}},
      {"transpose", {"n=75", "memory=global"}},
      {"transpose", {"n=150", "memory=global", "tile=128"}},
      {"transpose", {"n=75"}},
      {"transpose", {"n=75", "padding=1", "tile=16"}},
      {"transpose", {"n=75", "swizzle=on", "tile=64"}},
      {"transpose", {"n=75", "swizzle=on", "padding=3", "tile=8"}},
      {"transpose", {"n=75", "batch=8", "walk=down"}},
      {"transpose", {"n=75", "batch=1", "memory=global"}},
      {"stencil", {"n=3001", "radius=16"}},
      {"stencil", {"n=3001", "memory=global", "items=4"}},
      {"stencil", {"n=3003", "memory=readonly", "items=4", "radius=9", "weights=global"}},
      {"scatter", {"n=16384", "run=4"}},
      {"scatter", {"n=65536", "run=128"}},
      {"scatter", {"n=16384", "run=4096", "order=linear"}},
      {"banks", {"n=70", "stride=33", "padding=4"}},
      {"banks", {"n=70", "stride=33", "width=16", "swizzle=on", "padding=1"}},
      {"banks", {"n=70", "width=8", "broadcast=2"}},
      {"spill", {"n=70"}},
      {"spill", {"n=70", "words=128", "registers=24"}},
      {"spill", {"n=70", "words=4", "index=dynamic"}},
      {"divergence", {"n=300", "lanes=20", "paths=16", "work=8"}},
      {"divergence", {"n=300", "lanes=5", "mode=compute", "work=2"}},
      {"histogram", {"n=3001", "skew=30"}},
      {"histogram", {"n=3001", "memory=shared", "bins=1024"}},
      {"intensity", {"n=1024", "steps=128"}},
      {"streams", {"n=256", "chunks=1", "copies=off", "blocks=8"}},
      {"waves", {"n=20", "blocks=3"}},
      {"cache", {"n=100", "set=25165824"}},
      {"latency", {"n=3", "set=65536", "chains=4"}},
      {"rotate", {"n=45"}},
      {"rotate", {"n=45", "angle=75", "filter=nearest"}},
      {"rotate", {"n=45", "angle=20", "memory=texture"}},
      {"rotate", {"n=45", "angle=10", "memory=texture", "filter=nearest"}},
      {"stencil", {"n=3001", "radius=1", "memory=texture"}},
  };
  for (const std::string memory : {"global", "shared", "readonly", "texture"}) {
    for (const std::string weights : {"constant", "global"})
      variants.push_back({"stencil", {"n=3001", "memory=" + memory, "weights=" + weights}});
  }
  for (const std::string memory : {"global", "constant", "texture", "shared"})
    variants.push_back({"lookup", {"n=70", "distinct=5", "memory=" + memory}});
  for (const std::string method : {"interleaved", "strided", "sequential", "shuffle", "vector"})
    variants.push_back({"reduction", {"n=3003", "method=" + method}});
  return variants;
}

std::shared_ptr<const Manifest> edited(std::string_view id, std::string_view from, std::string_view to) {
  const auto manifest = std::make_shared<Manifest>(*kernelNamed(id));
  std::string& source = manifest->program.source;
  source.replace(source.find(from), from.size(), to);
  return manifest;
}

TraceReport traceAll(const Plan& plan) { return traceAndAnalyse(plan.experiment, *plan.kernel, {.allBlocks = true}); }

std::vector<std::vector<std::byte>> tracedBuffers(const Experiment& experiment, const CompiledKernel& kernel) {
  NoFaults observer;
  Tracer tracer(experiment, kernel, observer);
  for (uint64_t block = 0; block < experiment.launch.grid.count(); ++block) {
    if (!tracer.runBlock(block, TraceOptions().blockBudget)) fail("block {} was cut short", block);
  }
  std::vector<std::vector<std::byte>> buffers(experiment.buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    buffers[i].resize(experiment.buffers[i].bytes());
    (*tracer.globals())[i].read(0, buffers[i]);
  }
  return buffers;
}

AccessSummary totalOf(const TraceReport& report, Space space, Operation operation) {
  AccessSummary sum;
  for (const AccessSummary& access : report.accesses) {
    if (access.site.space != space || access.site.operation != operation) continue;
    sum.site = access.site;
    sum.requests += access.requests;
    sum.total += access.total;
  }
  return sum;
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / fmt::format("warpdial tést {:x}", std::random_device()())) {
  std::filesystem::create_directory(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view contents) const {
  writeFile(path_ / name, contents);
  return *this / name;
}

}  // namespace warpdial::testing
