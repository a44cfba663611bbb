// A program's run in a saved file. The runs are made by hand, so no program is built.
#include "engine/experiment/recorded_data.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"
#include "tests/app/command.h"
#include "tests/fuzz/targets.h"

namespace warpdial::testing {
namespace {

constexpr const char* kTwice = R"(__global__ void twice(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= 2;
}
)";

/// Of `twice`, over that many ints that all hold 0x01010101.
Experiment launchOfTwice(int32_t count) {
  Experiment experiment;
  experiment.modules.push_back({.fileName = "twice.cu", .source = kTwice, .isolated = true});
  experiment.buffers.push_back(
      {.name = "data",
       .rule = {.type = ElementType::I32, .fill = Fill::Zeros, .count = static_cast<uint64_t>(count)},
       .contents = makeBlob(std::string(sizeof(int32_t) * count, '\1'))});
  ArgumentBytes arguments{.bytes = std::vector<std::byte>(12), .pointers = {Pointer()}};
  std::ranges::copy(std::as_bytes(std::span(&count, 1)), &arguments.bytes[8]);
  const Launch launch{.grid = {static_cast<uint32_t>(divideUp(count, 64))}, .block = {64}};
  experiment.steps.emplace_back(LaunchStep{.kernel = "twice", .launch = launch, .arguments = arguments});
  return experiment;
}

LaunchRecord recordOf(uint64_t index, double microseconds, const std::optional<Experiment>& kept) {
  LaunchRecord record{.index = index, .kernel = "twice", .file = "twice.cu", .verdict = LaunchVerdict::Clean};
  const TimeSpread time{
      .microseconds = microseconds, .lowMicroseconds = microseconds, .highMicroseconds = microseconds, .samples = 1};
  record.measurement.status = Status::Timed;
  record.measurement.timing = {.time = time, .usefulBytes = 1024, .device = defaultProfile().name};
  if (!kept) return record;
  record.launch = kept->shown().launch;
  record.kept = recordRun(*kept);
  return record;
}

std::shared_ptr<ProgramRun> runOf(const std::vector<LaunchRecord>& launches) {
  auto run = std::make_shared<ProgramRun>();
  run->name = "twice.cu";
  run->profile = defaultProfile();
  run->ending = ProgramRun::Ending::Exited;
  run->exitCode = 3;
  for (const LaunchRecord& launch : launches) {
    run->launches.push_back(std::make_shared<const LaunchRecord>(launch));
    run->launchCount = launch.index + 1;
  }
  return run;
}

/// It has something in every field.
std::shared_ptr<ProgramRun> fullRun() {
  Experiment marked = launchOfTwice(128);
  marked.buffers[0].unwritten = {{.start = 4, .end = 12}};
  marked.buffers.push_back({.name = "gone", .rule = {.fill = Fill::Zeros, .count = 4}, .freed = true});
  marked.buffers.push_back({.name = "handle", .rule = {.type = ElementType::U64, .fill = Fill::Zeros, .count = 1}});
  const TextureLayout layout{.shape = TextureLayout::Shape::Plain,
                             .channels = 2,
                             .extent = {4, 2, 1},
                             .rowBytes = 64,
                             .edges = {TextureEdge::Border, TextureEdge::Wrap, TextureEdge::Mirror},
                             .border = {INFINITY, 1, 2, 3}};
  marked.buffers[2].pointers = {{.texture = TextureValue{.linear = true, .layout = layout}}};
  LaunchRecord faulty = recordOf(1, 2, marked);
  faulty.verdict = LaunchVerdict::Errors;
  faulty.findings = {{.kind = FindingKind::Race, .line = 3, .message = "a race", .otherLine = 4, .threads = {1, 2}}};
  LaunchRecord untimed = recordOf(5, 0, std::nullopt);
  untimed.measurement = warpdial::untimed(Status::NotTimed, "it has no PTX");

  auto run = runOf({recordOf(0, 7, launchOfTwice(128)), faulty, untimed});
  run->output = std::string("caf\xE9\0\n", 6);
  run->notes = {"a note"};
  run->transfers = {{.kind = TransferRecord::Kind::ToHost, .bytes = 512, .microseconds = 4}};
  run->kernels = {{.kernel = "twice", .launches = 6, .untimed = 1, .microseconds = 9}};
  run->findings = {{.finding = {.kind = FindingKind::BadCopy, .line = 9, .message = "too far"}, .call = "cudaMemcpy"}};
  return run;
}

TEST(SavedRun, ComesBackWhole) {
  const auto run = fullRun();
  const std::string text = serialise(experimentOfRun(run));
  const SavedExperiment saved = parseSaved(text, "run.warpdial");
  EXPECT_EQ(serialise(saved), text);
  const ProgramRun& again = *saved.program;
  EXPECT_EQ(again.output, run->output);
  EXPECT_EQ(again.exitCode, 3);
  EXPECT_EQ(again.findings.at(0).call, "cudaMemcpy");
  EXPECT_EQ(again.transfers.at(0).kind, TransferRecord::Kind::ToHost);
  EXPECT_EQ(again.launches.at(0)->measurement.timing.value().origin, Origin::Recorded);
  EXPECT_THAT(again.launches.at(1)->findings.at(0).lines(), ElementsAre(3, 4));
  EXPECT_EQ(again.launches.at(1)->kept.value().hash, run->launches[1]->kept.value().hash);
  EXPECT_EQ(again.launches.at(2)->measurement.status, Status::NotTimed);
  const std::vector<Buffer>& buffers = saved.file.value().recorded->buffers;
  EXPECT_THAT(buffers.at(0).unwritten, ElementsAre(ByteRange{.start = 4, .end = 12}));
  EXPECT_TRUE(buffers.at(1).freed);
  EXPECT_EQ(buffers.at(2).pointers.at(0).texture.value().layout.value().border[0], INFINITY);

  // Another program may lay the JSON out as it likes.
  EXPECT_EQ(serialise(parseSaved(Json::parse(text).dump(), "run.warpdial")), text);
  EXPECT_EQ(serialise(parseSaved("\xEF\xBB\xBF" + replaceAll(text, "\n", "\r\n"), "run.warpdial")), text);
}

TEST(SavedRun, StoresWhatLaunchesShareOnce) {
  constexpr int32_t kCount = 1 << 16;
  std::vector<LaunchRecord> launches(20);
  for (size_t i = 0; i < launches.size(); ++i) launches[i] = recordOf(i, 1, launchOfTwice(kCount));
  const std::string text = serialise(experimentOfRun(runOf(launches)));
  EXPECT_LT(text.size(), sizeof(int32_t) * kCount * 3 / 2);
  EXPECT_THAT(Json::parse(text)["modules"], SizeIs(1));
  const SavedExperiment saved = parseSaved(text, "run.warpdial");
  const auto dataOf = [&](size_t index) {
    return saved.program->launches[index]->kept->experiment->buffers[0].contents;
  };
  EXPECT_EQ(dataOf(0), dataOf(19));
  EXPECT_THAT(serialise(saved, Trust::Own).size(), ::testing::Lt(8000));
}

TEST(SavedRun, ShowsAFaultyLaunchOrElseTheSlowest) {
  EXPECT_EQ(experimentOfRun(fullRun()).launch, 1U);
  const Experiment kept = launchOfTwice(64);
  EXPECT_EQ(experimentOfRun(runOf({recordOf(0, 1, kept), recordOf(1, 9, {}), recordOf(2, 5, kept)})).launch, 2U);
  EXPECT_THAT(errorOf([] { experimentOfLaunch(fullRun(), 6); }), HasSubstr("numbered from 0 to 5"));
  EXPECT_THAT(errorOf([] { experimentOfLaunch(fullRun(), 3); }),
              AllOf(HasSubstr("kept 0 to 1"), HasSubstr("exec --launch 3")));
}

TEST(SavedRun, SavesWithNoKeptLaunch) {
  const TemporaryFolder folder;
  const std::string path = folder.write("bare.warpdial", serialise(experimentOfRun(runOf({recordOf(0, 1, {})}))));
  const SavedExperiment saved = loadSaved(path);
  EXPECT_FALSE(hasExperiment(saved));
  EXPECT_THAT(saved.program->launches, SizeIs(1));
  const Outcome traced = warpdial({"trace", path});
  EXPECT_EQ(traced.status, 2);
  EXPECT_THAT(traced.err, HasSubstr("kept none of its launches"));
}

TEST(SavedRun, DamageIsNamed) {
  const std::string text = serialise(experimentOfRun(fullRun()));
  const auto refusal = [&](const char* pointer, const Json& value) {
    Json json = Json::parse(text);
    json.at(Json::json_pointer(pointer)) = value;
    return errorOf([&] { parseSaved(json.dump(2), "run.warpdial"); });
  };
  EXPECT_THAT(refusal("/file/recorded/buffers/0/data", 99), HasSubstr("a position in 'data'"));
  EXPECT_THAT(refusal("/file/recorded/modules/0", 1), HasSubstr("a position in 'modules'"));
  EXPECT_THAT(refusal("/file/recorded/buffers/0/unwritten/0/1", 513), HasSubstr("past its end"));
  EXPECT_THAT(refusal("/file/recorded/buffers/2/pointers/0/texture/extent/1", 9), HasSubstr("larger than its buffer"));
  EXPECT_THAT(refusal("/program/launches/1/index", 0), HasSubstr("launches[1].index"));
  EXPECT_THAT(refusal("/program/findings/0/kind", "odd"), HasSubstr("a kind of finding"));
  EXPECT_THAT(refusal("/data/0", "A!AAAAAA"), HasSubstr("base64"));
  for (size_t length = 1; length < text.size() - 2; length += 97)
    EXPECT_THAT(errorOf([&] { parseSaved(text.substr(0, length), "run.warpdial"); }), HasSubstr("cut short")) << length;
}

TEST(SavedRun, AnyFieldMayHoldNonsense) {
  const FuzzTarget& target = *std::ranges::find(kFuzzTargets, "saved", &FuzzTarget::name);
  const Json whole = Json::parse(serialise(experimentOfRun(fullRun())));
  ASSERT_TRUE(feed(target, whole.dump()));
  const Json fields = whole.flatten();
  const Json nonsense{-1, INT64_MAX, "x"};
  size_t tried = 0;
  size_t refused = 0;
  for (const auto& field : fields.items()) {
    if (field.key().find("device") != std::string::npos) continue;
    Json damaged = whole;
    damaged[Json::json_pointer(field.key())] = nonsense[tried++ % nonsense.size()];
    refused += feed(target, damaged.dump()) ? 0 : 1;
  }
  EXPECT_GT(refused, tried / 2);
}

TEST(SavedRun, TheBlockOfAFaultIsTraced) {
  Experiment experiment = launchOfTwice(64 * 64);
  experiment.modules[0].source = replaceAll(kTwice, "data[i] *= 2", "data[blockIdx.x == 9 ? n : i] = 2");
  LaunchRecord launch = recordOf(0, 1, experiment);
  launch.findings = {{.kind = FindingKind::OutOfBounds, .message = "too far", .block = 9}};
  const TemporaryFolder folder;
  const std::string path = folder.write("run.warpdial", serialise(experimentOfRun(runOf({launch}))));
  EXPECT_EQ(loadSaved(path).view.shownBlock, 9U);
  EXPECT_EQ(warpdial({"trace", path, "--json"}).json()["findings"].at(0)["kind"], "out-of-bounds");
}

TEST(SavedRun, AMeasuredTimeIsRecordedOnlyForTheLaunchAsItWasMade) {
  const TemporaryFolder folder;
  const std::string path = folder.write("run.warpdial", serialise(experimentOfLaunch(fullRun(), 0)));
  const Json own = warpdial({"run", path, "--json"}).json();
  EXPECT_EQ(own["timing"]["origin"], "recorded");
  EXPECT_EQ(own["timing"]["microseconds"], 7);
  EXPECT_EQ(warpdial({"run", path, "--json", "--set", "n=100"}).json()["timing"]["origin"], "estimated");
}

TEST(SavedRun, AScriptsVariantsAreItsKnobs) {
  Experiment experiment = launchOfTwice(256);
  experiment.modules[0].language = Language::Python;
  LaunchRecord launch = recordOf(0, 1, experiment);
  Program wider = experiment.modules[0];
  wider.source += "# wider\n";
  launch.kept.value().knobs = {{"BLOCK", 64}, {"num_warps", 2}};
  launch.kept.value().variants = {
      {.knobs = {{"BLOCK", 128}, {"num_warps", 4}}, .module = wider, .launch = {.grid = {2}, .block = {128}}}};
  const auto run = runOf({launch});
  run->name = "my script.py";
  const SavedExperiment saved = parseSaved(serialise(experimentOfRun(run)), "run.warpdial");
  const Manifest& manifest = *saved.kernel;
  EXPECT_THAT(manifest.findKnob("BLOCK")->stops, ElementsAre(64, 128));
  EXPECT_EQ(dataOriginOf(manifest), DataOrigin::Program);
  const auto at = [&](const Strings& knobs) {
    return instantiate(manifest, resolve(manifest, settingsOf(manifest, knobs), saved.profile), saved.profile);
  };
  const Experiment moved = at({"BLOCK=128", "num_warps=4"});
  EXPECT_EQ(moved.shownModule().source, wider.source);
  EXPECT_EQ(moved.shown().launch.block, Dim3(128));
  EXPECT_EQ(moved.shown().launch.grid, Dim3(2));
  EXPECT_EQ(at({"block.x=32"}).shown().launch.grid, Dim3(8));
  EXPECT_THAT(errorOf([&] { at({"BLOCK=512"}); }), HasSubstr("warpdial exec --set BLOCK=512 'my script.py'"));
}

TEST(SavedRun, ASliderCopiesNoData) {
  const SavedExperiment saved = experimentOfLaunch(fullRun(), 0);
  const Plan plan = planFile(saved.file.value(), {"block.x=32", "n=100"});
  EXPECT_EQ(plan.experiment.buffers.at(0).contents, saved.file.value().recorded->buffers[0].contents);
  EXPECT_EQ(plan.launch().grid, Dim3(4));
  const std::vector<int32_t> data = tracedOutput<int32_t>(plan, "data");
  EXPECT_EQ(data.at(99), 0x02020202);
  EXPECT_EQ(data.at(100), 0x01010101);
}

}  // namespace
}  // namespace warpdial::testing
