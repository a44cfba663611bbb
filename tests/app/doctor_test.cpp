// Finding NVRTC, installing it, and doing without it.
#include "engine/platform/files.h"
#include "kernels/catalogue.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNoNvrtc = "WARPDIAL_NVRTC=/nonexistent/libnvrtc.so.13";

/// Lays this machine's NVRTC out under `root`, with a library of its own so that it counts as another.
std::string plant(const fs::path& root, const fs::path& headers) {
  const NvrtcInstall& own = nvrtcInfo().install;
  const fs::path library = root / "lib" / fmt::format("libnvrtc.so.{}", nvrtcInfo().major);
  fs::create_directories(library.parent_path());
  fs::create_symlink(own.library, library);
  fs::create_directories(headers / "include");
  for (const char* folder : {"include/crt", "include/cuda/std"}) fs::create_directories(headers / folder);
  for (const char* header : {"include/cuda_fp16.h", "include/crt/mma.h"}) writeFile(headers / header, "");
  return library.string();
}

TEST(Doctor, FindsNvrtcInEachKindOfPlace) {
  const TemporaryFolder folder;
  const bool is13 = nvrtcInfo().major == 13;
  const auto wheels = [&](const std::string& packages) {
    return plant(folder / packages + (is13 ? "/nvidia/cu13" : "/nvidia/cuda_nvrtc"),
                 folder / packages + (is13 ? "/nvidia/cu13" : "/nvidia/cuda_runtime"));
  };
  for (const auto& [setting, library, origin] : std::vector<std::array<std::string, 3>>{
           {"CONDA_PREFIX=" + folder / "conda", plant(folder / "conda", folder / "conda/targets/x86_64-linux"),
            "conda"},
           {"VIRTUAL_ENV=" + folder / "venv", wheels("venv/lib/python3.12/site-packages"), "wheels"},
           {"XDG_DATA_HOME=" + folder / "data", wheels("data/warpdial/wheels"), "Warpdial installed"}}) {
    const Json nvrtc =
        warpdialUnder({"-u", "WARPDIAL_NVRTC", "-u", "VIRTUAL_ENV", setting}, {"doctor", "--json"}).json().at("nvrtc");
    EXPECT_EQ(nvrtc.at("path"), library);
    EXPECT_THAT(nvrtc.at("from").get<std::string>(), HasSubstr(origin));
  }
}

TEST(Doctor, SaysWhatIsMissingAndOffersTheWheels) {
  const Outcome outcome = warpdialUnder({kNoNvrtc}, {"doctor"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(::testing::ContainsRegex("NVRTC +missing"), ::testing::ContainsRegex("GPU +missing"),
                                 ::testing::ContainsRegex("warpdial-runner +found"), HasSubstr("doctor --install")));
  const TemporaryFolder folder;
  const std::string nvdisasm = folder.write("nvdisasm", fmt::format("#!/bin/sh\necho release {}.0", nvrtcInfo().major));
  fs::permissions(nvdisasm, fs::perms::owner_all);
  EXPECT_THAT(warpdialUnder({"WARPDIAL_NVDISASM=" + nvdisasm}, {"doctor"}).out,
              AllOf(::testing::ContainsRegex("nvdisasm +found"), Not(HasSubstr("--install"))));
  EXPECT_EQ(warpdialUnder({"WARPDIAL_NVDISASM=/nonexistent"}, {"doctor", "--json"}).json().at("install_command"),
            "warpdial doctor --install nvdisasm");
}

TEST(Doctor, InstallsThroughPipAndKeepsTheOldWheelsIfThatFails) {
  const TemporaryFolder folder;
  const std::string python = folder.write("python3", R"(#!/bin/sh
[ "$3" = --version ] && exit 0
[ -n "$OFFLINE" ] && { echo "no route" >&2; exit 1; }
while [ "$1" != --target ]; do shift; done
echo "$@" > "$2/asked"
)");
  fs::permissions(python, fs::perms::owner_all);
  const std::string path = "PATH=" + folder / "" + ":/usr/bin:/bin";
  const std::string data = "XDG_DATA_HOME=" + folder / "data";
  EXPECT_EQ(warpdialUnder({path, data}, {"doctor", "--install"}).status, 0);
  EXPECT_THAT(
      readFile(folder / "data/warpdial/wheels/asked", 1000),
      AllOf(HasSubstr("nvidia-cuda-nvrtc==13"), HasSubstr("nvidia-nvvm==13"), HasSubstr("nvidia-cuda-nvdisasm")));
  EXPECT_EQ(warpdialUnder({path, data}, {"doctor", "--install", "12"}).status, 0);
  const Outcome offline = warpdialUnder({path, data, "OFFLINE=1"}, {"doctor", "--install", "13"});
  EXPECT_EQ(offline.status, 2);
  EXPECT_THAT(offline.err, HasSubstr("no route"));
  EXPECT_THAT(readFile(folder / "data/warpdial/wheels/asked", 1000), HasSubstr("nvidia-cuda-nvrtc-cu12"));
}

TEST(Doctor, InstallsNvdisasmAloneAndThenFindsIt) {
  const TemporaryFolder folder;
  const std::string python = folder.write("python3", R"(#!/bin/sh
[ "$3" = --version ] && exit 0
while [ "$1" != --target ]; do shift; done
[ $# = 3 ] || exit 1
mkdir -p "$2/nvidia/cu13/bin" && cd "$2/nvidia/cu13/bin"
printf '#!/bin/sh\necho release %s.0\n' "$MAJOR" > nvdisasm && chmod +x nvdisasm
)");
  fs::permissions(python, fs::perms::owner_all);
  const Outcome outcome =
      warpdialUnder({"-u", "WARPDIAL_NVDISASM", "PATH=" + folder / "" + ":/usr/bin:/bin",
                     "XDG_DATA_HOME=" + folder / "data", fmt::format("MAJOR={}", nvrtcInfo().major)},
                    {"doctor", "--install", "nvdisasm"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(folder / "data/warpdial/nvdisasm/nvidia/cu13/bin/nvdisasm"));
}

TEST(NoNvrtc, TheCatalogueStillOpensAndItsBlockAndGridMove) {
  for (const auto& manifest : builtInCatalogue()) {
    const Outcome outcome = warpdialUnder({kNoNvrtc}, {"trace", manifest->id, "--json"});
    EXPECT_EQ(outcome.status, 0) << manifest->id << outcome.err;
  }
  for (const Strings& arguments : {Strings{"run", "transpose", "--block", "16,4", "--grid", "7,3", "--json"},
                                   {"trace", "matmul", "--set", "n=128", "--block", "8,8", "--json"},
                                   {"run", "transpose", "--set", "padding=1", "--json"}})
    EXPECT_EQ(warpdialUnder({kNoNvrtc}, arguments).json(), warpdial(arguments).json()) << arguments[1];
  const TemporaryFolder folder;
  for (const Strings& arguments : {Strings{"trace", "transpose", "--set", "padding=29"},
                                   {"trace", folder.write("k.cu", "__global__ void k() {}")}}) {
    const Outcome outcome = warpdialUnder({kNoNvrtc}, arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("NVRTC"), HasSubstr("warpdial doctor")));
  }
}

}  // namespace
}  // namespace warpdial::testing
