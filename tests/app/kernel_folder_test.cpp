// A teacher's folder of kernels.
#include "engine/experiment/npy.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kSource = R"(#include "course.cuh"
__global__ void reverse(const int* in, int* out, int n) {
  const int i = globalIndex();
  if (i < n) out[i] = in[n - 1 - i] + (BUG && i == 5);
}
__global__ void plain(const int* in, int* out, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[n - 1 - i] = in[i];
}
)";

class KernelFolder : public ::testing::Test {
 protected:
  KernelFolder() {
    std::filesystem::create_directory(folder / "reverse");
    folder.write("course.cuh", "__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }\n");
    folder.write("reverse/reverse.cu", kSource);
    folder.write("reverse/lesson.md", "Try [the bug](set:bug=on).\n");
    writeManifest();
  }

  void writeManifest() const { folder.write("reverse/manifest.json", "\xEF\xBB\xBF" + manifest.dump(1)); }
  Outcome run(Strings arguments) const {
    arguments.insert(arguments.end(), {"--kernels", folder / ""});
    return warpdial(arguments);
  }

  TemporaryFolder folder;
  Json manifest = Json::parse(R"json({
    "title": "Reverse <b>it</b>",
    "knobs": [{"id": "n", "values": [64, 256], "default": 64}, {"id": "bug", "choices": ["off", "on"]}],
    "defines": {"BUG": "bug"}, "block": [32], "grid": ["ceil(n / block.x)"], "useful_bytes": "8 * n",
    "arguments": {"in": "i32[n]:iota", "out": "i32[n]:poison", "n": "n"},
    "check": {"kernel": "plain"}
  })json");
};

TEST_F(KernelFolder, JoinsTheCatalogueWithItsLesson) {
  EXPECT_EQ(run({"list", "--json"}).json().at("kernels").back().at("id"), "reverse");
  EXPECT_EQ(warpdialUnder({"WARPDIAL_KERNELS=" + folder / "reverse" + ":" + folder / ""}, {"list", "--json"})
                .json()
                .at("kernels")
                .back()
                .at("id"),
            "reverse");
  EXPECT_THAT(run({"lesson", "reverse"}).out, HasSubstr("warpdial run reverse --set bug=on --kernels"));
  EXPECT_EQ(run({"trace", "reverse", "--json"}).json().at("launch").at("grid"), (Json{2, 1, 1}));
}

TEST_F(KernelFolder, AReferenceKernelOrAnArrayChecksItWithOrWithoutAGpu) {
  std::vector<int> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0);
  folder.write("reverse/out.npy",
               formatNpy({.type = ElementType::I32, .bytes = {reinterpret_cast<const char*>(expected.data()), 256}}));
  for (const Json& check :
       {Json{{"kernel", "plain"}}, Json{{"expected", "out.npy"}, {"buffer", "out"}, {"when", "n == 64"}}}) {
    manifest["check"] = check;
    manifest["kernel"] = "reverse";
    writeManifest();
    for (const Strings& device : {Strings{"--device", "h100"}, {"--runner", standInRunner()}}) {
      EXPECT_EQ(run({"run", "reverse", "--json", device[0], device[1]}).json().at("check").at("correct"), true);
      const Outcome wrong = run({"run", "reverse", "--set", "bug=on", "--json", device[0], device[1]});
      EXPECT_EQ(wrong.status, 1);
      EXPECT_EQ(wrong.json().at("message"), "out[5] is 59, not 58");
      EXPECT_TRUE(wrong.json().at("timing").is_null());
    }
  }
  EXPECT_TRUE(run({"run", "reverse", "--set", "n=256", "--json"}).json().at("check").is_null());
}

TEST_F(KernelFolder, ItsRecordingShowsWhereThereIsNoGpuAndItsExperimentsNeedNoFolder) {
  const Outcome recorded = run({"record", "-o", folder / "", "--runner", standInRunner(), "--json"});
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  const std::filesystem::path file = recorded.json().at("recordings").at(0).at("file").get<std::string>();
  EXPECT_EQ(file.parent_path(), folder / "reverse/recordings");
  std::filesystem::rename(file, file.parent_path() / "h100.json");
  EXPECT_EQ(run({"run", "reverse", "--json", "--save", folder / "a.warpdial"}).json().at("timing").at("origin"),
            "recorded");
  const Json alone = warpdial({"run", folder / "a.warpdial", "--set", "bug=on", "--json"}).json();
  EXPECT_EQ(alone.at("status"), "wrong");
}

TEST_F(KernelFolder, AFaultyKernelIsLeftOutWithItsCause) {
  const Json sound = manifest;
  for (const auto& [pointer, value, words] : std::vector<std::tuple<std::string, Json, std::string>>{
           {"/block", nullptr, "'block' is missing"},
           {"/knobs/0/values", {2, 1}, "knobs[0].values[1]"},
           {"/knobs/0", {{"id", "n"}, {"range", {1, 1 << 30}}}, "stops"},
           {"/knobs/1/id", "other", "lesson.md"},
           {"/check", {{"expected", "gone.npy"}, {"buffer", "out"}}, "no file gone.npy"},
           {"/opens_on", "x", "no knob 'x'"}}) {
    manifest = sound;
    manifest[Json::json_pointer(pointer)] = value;
    writeManifest();
    const Outcome outcome = run({"list"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("transpose"), Not(HasSubstr("reverse:"))));
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
  EXPECT_THAT(warpdial({"list", "--kernels", folder / "none"}).err, HasSubstr("cannot read the folder"));
}

}  // namespace
}  // namespace warpdial::testing
