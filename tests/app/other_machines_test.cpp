// Machines with other drivers, GPUs and toolkits than this one, made of stand-ins.
#include "engine/compile/nvcc.h"
#include "engine/compile/tools.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStandInDriver = R"(
#include <stdlib.h>
int cuDriverGetVersion(int* version) { *version = atoi(getenv("DRIVER")); return 0; }
int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? atoi(getenv("GPU")) / 10 : atoi(getenv("GPU")) % 10;
  return 0;
})";

/// It tells its version, and compiles nothing.
constexpr const char* kStandInNvrtc = R"(
int nvrtcVersion(int* major, int* minor) { *major = MAJOR; *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int* all) { *all = 90; return 0; }
#define FAILS(name) int nvrtc##name() { return 1; }
FAILS(GetErrorString) FAILS(CreateProgram) FAILS(DestroyProgram) FAILS(CompileProgram) FAILS(AddNameExpression)
FAILS(GetLoweredName) FAILS(GetProgramLogSize) FAILS(GetProgramLog) FAILS(GetPTXSize) FAILS(GetPTX)
FAILS(GetCUBINSize) FAILS(GetCUBIN)
)";

class OtherMachine : public ::testing::Test {
 protected:
  void buildLibrary(const fs::path& path, const std::string& source) const {
    fs::create_directories(path.parent_path());
    const Outcome outcome = runProgram("gcc", {"-shared", "-fPIC", "-o", path, folder.write("library.c", source)});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  /// A toolkit of that version, whose headers are empty files.
  std::string addToolkit(const std::string& name, int major, int minor) const {
    const fs::path root = folder / name;
    const fs::path nvrtc = root / fmt::format("lib/libnvrtc.so.{}", major);
    buildLibrary(nvrtc, fmt::format("#define MAJOR {}\n#define MINOR {}{}", major, minor, kStandInNvrtc));
    fs::copy(nvrtc, root / fmt::format("lib/libnvrtc-builtins.so.{}.{}", major, minor));
    for (const char* headers : {"include/crt", "include/cuda/std"}) fs::create_directories(root / headers);
    for (const char* header : {"include/cuda_fp16.h", "include/crt/mma.h"}) writeFile(root / header, "");
    return root;
  }

  Outcome runWith(const Strings& variables, const Strings& arguments) const {
    Strings prefix{
        "-u", "WARPDIAL_NVRTC", "-u", "VIRTUAL_ENV", "-u", "CONDA_PREFIX", "XDG_DATA_HOME=" + folder / "data"};
    prefix.insert(prefix.end(), variables.begin(), variables.end());
    return warpdialUnder(prefix, arguments);
  }

  Json diagnosisWith(int driver, int gpu, Strings variables) const {
    buildLibrary(folder / "driver/libcuda.so.1", kStandInDriver);
    variables.insert(variables.end(), {"LD_LIBRARY_PATH=" + folder / "driver", fmt::format("DRIVER={}", driver),
                                       fmt::format("GPU={}", gpu)});
    return runWith(variables, {"doctor", "--json"}).json();
  }

  std::string writeScript(const std::string& name, const std::string& body) const {
    fs::create_directories(fs::path(folder / name).parent_path());
    std::string path = folder.write(name, "#!/bin/sh\n" + body);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  TemporaryFolder folder;
};

std::string detailOfPart(const Json& diagnosis, std::string_view name) {
  for (const Json& part : diagnosis.at("parts")) {
    if (part.at("name").get<std::string>() == name) return part.at("detail");
  }
  return "no such part";
}

TEST_F(OtherMachine, TheDriverAndItsGpuChooseTheNvrtc) {
  const Strings both{"CONDA_PREFIX=" + addToolkit("new", 13, 1), "CUDA_HOME=" + addToolkit("old", 12, 4)};
  const auto versionFor = [&](int driver, int gpu, const Strings& variables) {
    return diagnosisWith(driver, gpu, variables).at("nvrtc").at("version").get<std::string>();
  };
  EXPECT_EQ(versionFor(13000, 90, both), "13.1");
  EXPECT_EQ(versionFor(12060, 86, both), "12.4");
  EXPECT_EQ(versionFor(13000, 61, both), "12.4");
  EXPECT_EQ(versionFor(13000, 70, both), "12.4");
  const Strings oldFirst{"CONDA_PREFIX=" + folder / "old", "CUDA_HOME=" + folder / "new"};
  EXPECT_EQ(versionFor(13000, 90, oldFirst), "12.4");
  EXPECT_EQ(versionFor(13000, 120, oldFirst), "13.1");
}

TEST_F(OtherMachine, PyTorchsWheelsDoNotOutrankAWholeToolkit) {
  const fs::path wheels = addToolkit("venv/lib/python3.12/site-packages/nvidia/cu13", 13, 1);
  const Strings active{"VIRTUAL_ENV=" + folder / "venv"};
  EXPECT_EQ(runWith(active, {"doctor", "--json"}).json().at("nvrtc").at("version"), "13.1");
  for (const char* headers : {"include/crt", "include/cuda"}) fs::remove_all(wheels / headers);
  EXPECT_EQ(runWith(active, {"doctor", "--json"}).json().at("nvrtc").at("version"), nvrtcInfo().version());
}

TEST_F(OtherMachine, AToolkitTooOldForTheGpuIsNamedWithItsCure) {
  const Strings old{"CONDA_PREFIX=" + addToolkit("old", 12, 4)};
  const Outcome outcome = runWith(old, {"trace", "copy", "--device", "rtx-5090"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("NVRTC 12.4 is too old for sm_120"), HasSubstr("doctor --install")));
  EXPECT_EQ(runWith(old, {"doctor", "--json"}).json().at("install_command"), "warpdial doctor --install");
  addToolkit("data/warpdial/wheels/nvidia/cuda_nvrtc", 12, 9);
  EXPECT_EQ(runWith(old, {"doctor", "--json"}).json().at("nvrtc").at("version"), "12.9");
}

TEST_F(OtherMachine, CuptiIsThatOfTheDriversVersion) {
  const Strings toolkit{"CUDA_HOME=" + addToolkit("old", 12, 4)};
  const std::string cupti = folder / "old/lib/libcupti.so.12";
  buildLibrary(cupti, "void cuptiSubscribe() {}");
  EXPECT_THAT(detailOfPart(diagnosisWith(12040, 86, toolkit), "CUPTI"), AllOf(HasSubstr(cupti), HasSubstr("is older")));
  buildLibrary(cupti, "void cuptiRangeProfilerEnable() {}");
  EXPECT_EQ(detailOfPart(diagnosisWith(12060, 86, toolkit), "CUPTI"), cupti);
}

TEST_F(OtherMachine, NvccsCodeGoesThroughItsOwnPtxas) {
  // A script stands for nvcc, as in Debian's package, and a ptxas of another release comes first.
  const std::string nvcc = writeScript("bin/nvcc", fmt::format("exec '{}' \"$@\"", findNvcc().path.string()));
  writeScript("other/bin/ptxas", "echo 'Cuda compilation tools, release 12.1'; [ \"$1\" = --version ]");
  fs::create_directories(folder / "other/lib");
  const NvrtcInstall& own = nvrtcInfo().install;
  fs::create_symlink(own.library, folder / "other/lib/" + own.library.filename().string());
  const Strings variables{"WARPDIAL_NVCC=" + nvcc, "WARPDIAL_CACHE=" + folder / "cache",
                          "WARPDIAL_NVRTC=" + folder / "other/lib/" + own.library.filename().string()};
  const std::string kernel = folder.write("k.cu", "__global__ void k(int* out) { out[threadIdx.x] = 1; }");
  const Outcome source = runWith(variables, {"trace", kernel, "--compiler", "nvcc", "--json"});
  EXPECT_EQ(source.status, 0) << source.err;
  ASSERT_EQ(runProgram(QString::fromStdString(nvcc), {"-ptx", kernel, "-o", folder / "k.ptx"}).status, 0);
  const Outcome ptx = runWith(variables, {"trace", folder / "k.ptx"});
  EXPECT_EQ(ptx.status, 0) << ptx.err;
}

TEST_F(OtherMachine, AProgramIsNotGivenToAnNvccThatIsTooOldForTheGpu) {
  const std::string nvcc = writeScript("bin/nvcc", R"(for out; do :; done; echo '// release 12.4, V12.4.131' >"$out")");
  const Outcome outcome =
      runWith({"WARPDIAL_NVCC=" + nvcc}, {"exec", folder.write("main.cu", "int main() {}"), "--device", "rtx-5090"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("nvcc 12.4 is too old for sm_120"));
}

TEST_F(OtherMachine, ARunnerThatIsNotOnThePathIsFoundInTheHomeFolder) {
  const std::string ssh =
      writeScript("ssh", fmt::format("cd '{}' && PATH=/nowhere exec /bin/sh -c \"$*\"", folder / "."));
  const Strings command{"devices", "--runner", fmt::format("'{}' warpdial-runner", ssh)};
  EXPECT_THAT(warpdial(command).err, AllOf(HasSubstr("did not start"), HasSubstr(".local/bin/warpdial-runner")));
  writeScript(".local/bin/warpdial-runner", "exec " + standInRunner());
  EXPECT_THAT(warpdial(command).out, HasSubstr("Second stand-in GPU"));
}

TEST_F(OtherMachine, AWindowThatCannotOpenSaysWhy) {
  const Outcome outcome = warpdialUnder({"WAYLAND_DISPLAY=" + folder / "none", "XDG_SESSION_TYPE=wayland"}, {});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("the window cannot open"), HasSubstr("qt6-wayland")));
}

TEST(CudaVersions, AreReadFromWhatTheToolsSay) {
  EXPECT_EQ(cudaReleaseIn("Cuda compilation tools, release 12.8, V12.8.93"), 12080);
  EXPECT_EQ(formatCudaVersion(13010), "13.1");
  for (const char* text : {"", "release", "release 12", "release .", "release 99999999999999999999.1"})
    EXPECT_EQ(cudaReleaseIn(text), std::nullopt) << text;
}

}  // namespace
}  // namespace warpdial::testing
