#include "engine/setup/doctor.h"

#include "engine/base/error.h"
#include "engine/code/program_build.h"
#include "engine/compile/nvcc.h"
#include "engine/compile/tools.h"
#include "engine/gpu/counters.h"
#include "engine/gpu/cupti.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/system.h"
#include "engine/runner/runner_gpu.h"

namespace warpdial {
namespace {

using Part = Diagnosis::Part;

Part examine(std::string name, std::string remedy, const std::function<std::string()>& find) {
  try {
    return {.name = name, .found = true, .detail = find()};
  } catch (const Error& error) {
    const std::string_view why = error.what();
    return {.name = std::move(name),
            .found = false,
            .detail = std::string(why.substr(0, why.find(". Run 'warpdial doctor'"))),
            .remedy = std::move(remedy)};
  }
}

std::string describeNvrtc() {
  const NvrtcInfo& info = nvrtcInfo();
  return fmt::format("version {}, from {}: {}", info.version(), info.install.origin, info.install.library.string());
}

std::string describeHeaders() {
  if (!hasNvrtc() || nvrtcInfo().install.includes.empty()) fail("none were found beside NVRTC");
  if (const auto missing = missingHeadersOf(nvrtcInfo().install); !missing.empty())
    fail("those beside NVRTC lack {}", join(missing, " and "));
  return nvrtcInfo().install.includes.front().string();
}

std::string describeTool(std::string_view name) {
  const auto path = findTool(name);
  if (!path) fail("it is not beside NVRTC or on the PATH");
  return path->string();
}

bool canEverServe(const GpuSurvey& survey, const FoundGpu& gpu) {
  return survey.driverVersion >= 12000 && gpu.profile.architecture >= 50;
}

Wheels wheelsFor(const GpuSurvey& survey) {
  const auto needsOlder = [&](const FoundGpu& gpu) {
    return canEverServe(survey, gpu) && (gpu.profile.architecture < 75 || survey.driverVersion < 13000);
  };
  if (std::ranges::any_of(survey.gpus, needsOlder)) return Wheels::Cuda12;
  return Wheels::Cuda13;
}

void examineGpus(const DeviceRequest& request, Diagnosis& diagnosis) {
  const GpuSurvey survey = surveyDevices(request);
  diagnosis.suitedWheels = wheelsFor(survey);
  if (survey.gpus.empty()) {
    diagnosis.parts.push_back(
        {.name = "GPU",
         .found = false,
         .detail = survey.problem.value_or(""),
         .remedy =
             "Everything is still traced, and times are recorded or estimated. A server's GPU can be used over ssh."});
  }
  for (const FoundGpu& gpu : survey.gpus) {
    const int architecture = gpu.profile.architecture;
    const std::string what = fmt::format("{}, sm_{}, with a driver for CUDA {}.{}", gpu.profile.name, architecture,
                                         survey.driverVersion / 1000, survey.driverVersion % 1000 / 10);
    diagnosis.parts.push_back({.name = "GPU " + gpu.profile.id, .found = !gpu.problem, .detail = what});
    if (gpu.problem) diagnosis.parts.back().remedy = "It cannot be used: " + *gpu.problem + '.';
    if (gpu.problem && canEverServe(survey, gpu)) diagnosis.helpfulWheels = diagnosis.suitedWheels;
  }
}

void examineNvcc(Diagnosis& diagnosis) {
  try {
    const Nvcc nvcc = findNvcc();
    diagnosis.parts.push_back(
        {.name = "nvcc", .found = true, .detail = fmt::format("version {}: {}", nvcc.version, nvcc.path.string())});
  } catch (const NoNvcc& problem) {
    std::string remedy =
        "No whole program can be built. Kernels get the figures of NVRTC's build, which can differ from the one that "
        "you ship.";
    if (problem.cause() == NoNvcc::Cause::NoHostCompiler) {
      remedy += " Install g++.";
    } else if (diagnosis.suitedWheels == Wheels::Cuda12) {
      remedy += " It is in the CUDA Toolkit 12, but not in that version's wheels.";
    } else {
      diagnosis.helpfulWheels = diagnosis.suitedWheels;
    }
    diagnosis.parts.push_back({.name = "nvcc", .found = false, .detail = problem.what(), .remedy = remedy});
  }
}

/// What a toolkit from 12.0 to 12.6 lacks.
void examineNvrtcsAge(Part& nvrtc, Diagnosis& diagnosis) {
  constexpr int kBlackwell = 120;
  if (!nvrtc.found || canCompileFor(cudaVersion(nvrtcInfo().major, nvrtcInfo().minor), kBlackwell)) return;
  nvrtc.remedy = "It is too old for sm_100 and later, such as the RTX 5090.";
  diagnosis.helpfulWheels = diagnosis.suitedWheels;
}

void examineNvdisasm(Diagnosis& diagnosis) {
  Part part{.name = "nvdisasm",
            .found = false,
            .detail = "it is not beside NVRTC, on the PATH or among Python's packages",
            .remedy = "Only showing a kernel's machine code needs it."};
  if (const auto chosen = environmentVariable("WARPDIAL_NVDISASM"))
    part.detail = fmt::format("WARPDIAL_NVDISASM is {}, which is not a file", *chosen);
  const int wanted = hasNvrtc() ? nvrtcInfo().major : 13;
  bool isSuited = false;
  for (const std::filesystem::path& tool : findNvdisasms()) {
    std::optional<int> major = cudaReleaseOf(tool);
    if (major) major = majorOfCuda(*major);
    if (!major && !part.found) part.detail = tool.string() + " does not run";
    if (!major || (part.found && major != wanted)) continue;
    part = {.name = part.name, .found = true, .detail = fmt::format("version {}: {}", *major, tool.string())};
    isSuited = major == wanted;
    if (isSuited) break;
  }
  if (part.found && !isSuited) {
    part.remedy = fmt::format("For live registers it must be of CUDA {}, as NVRTC is.", wanted);
    if (wanted == 12) part.remedy += " So it must for GPUs older than sm_75. That one is in the CUDA Toolkit 12.";
  }
  const bool wheelWouldHelp = !part.found || (!isSuited && wanted == 13);
  if (wheelWouldHelp && !diagnosis.helpfulWheels) diagnosis.helpfulWheels = Wheels::Nvdisasm;
  diagnosis.parts.push_back(std::move(part));
}

}  // namespace

Wheels wheelsSuitedTo(const DeviceRequest& request) {
  if (request.remote) return wheelsFor(runner::RunnerGpu::survey(*request.remote, {}));
  return wheelsFor(surveyDriver());
}

Diagnosis diagnose(const DeviceRequest& request) {
  Diagnosis diagnosis;
  std::vector<Part>& parts = diagnosis.parts;
  parts.push_back(examine(
      "NVRTC",
      "The catalogue opens, with its block and grid sliders and its lessons. Other knobs and your own files need it.",
      describeNvrtc));
  parts.push_back(
      examine("CUDA headers", "Kernels that use half, cooperative groups or mma need them.", describeHeaders));
  parts.push_back(examine("warpdial-runner", "Your own files need it. Install Warpdial again.",
                          [] { return runner::Address::own().arguments.front(); }));
  examineGpus(request, diagnosis);
  if (!parts[0].found || !parts[1].found) diagnosis.helpfulWheels = diagnosis.suitedWheels;
  examineNvrtcsAge(parts[0], diagnosis);
  parts.push_back(examine("CUPTI", "Only the GPU's own counters and measured lines need it.", loadCupti));
  if (!parts.back().found && kHasCuptiHeaders && installedDriver().version != 0)
    diagnosis.helpfulWheels = diagnosis.suitedWheels;
  parts.push_back(examine("ptxas", "It is needed for .ptx files, and for the PTX in a saved experiment.",
                          [] { return describeTool("ptxas"); }));
  examineNvcc(diagnosis);
  parts.push_back(examine("cuobjdump",
                          "Only examining the kernels of an executable that Warpdial did not build needs it. The "
                          "wheels of CUDA 13 hold it.",
                          [] { return describeTool("cuobjdump"); }));
  examineNvdisasm(diagnosis);
  parts.push_back(examine("stand-in runtime", "Running a program with no GPU needs it.",
                          [] { return programLibrary(kRuntimeLibrary).string(); }));
  std::ranges::copy_if(findNvrtcInstalls(), std::back_inserter(diagnosis.installs), [](const NvrtcInstall& install) {
    std::error_code ignored;
    return install.library.has_parent_path() && std::filesystem::exists(install.library, ignored);
  });
  return diagnosis;
}

}  // namespace warpdial
