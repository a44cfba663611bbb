// The bytes and the times of several launches, as the commands give them.
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

Outcome onSmallAttention(Strings arguments) {
  arguments.insert(arguments.begin() + 1, {"attention", "--set", "n=64", "--set", "heads=1", "--device", "t4"});
  return warpdial(arguments);
}

TEST(TrafficOutput, JsonHasEachLaunchAndSaysWhatWasCounted) {
  const Json whole = onSmallAttention({"trace", "--all-blocks", "--json"}).json();
  EXPECT_EQ(whole["verdict"], "clean");
  ASSERT_EQ(whole["timed_launches"].size(), 3U);
  EXPECT_EQ(whole["timed_launches"][1]["kernel"], "softmax");
  EXPECT_EQ(whole["timed_launches"][1]["traffic"]["l1"]["loaded_bytes"], 3 * 4 * 64 * 64);
  EXPECT_EQ(whole["traffic"]["l1"]["stored_bytes"], 4 * (2 * 64 * 64 + 32 * 64));
  EXPECT_EQ(whole["traffic"]["l1"]["origin"], "counted");
  EXPECT_EQ(whole["traffic"]["dram"]["origin"], "estimated");
  EXPECT_EQ(onSmallAttention({"trace", "--json"}).json()["traffic"]["l1"]["origin"], "estimated");
}

TEST(TrafficOutput, ThePlotsNameEachLaunch) {
  const TemporaryFolder folder;
  const auto tableOf = [&](const std::string& view) {
    const Outcome outcome = onSmallAttention({"plot", "--view", view, "-o", folder / "plot.csv"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return readFile(folder / "plot.csv", 1 << 20);
  };
  EXPECT_THAT(tableOf("timeline"),
              AllOf(HasSubstr("estimated,scores"), HasSubstr("estimated,softmax"), HasSubstr("estimated,blend")));
  EXPECT_THAT(tableOf("traffic"), HasSubstr(R"("L2 to DRAM, for scores",16384,16384)"));
}

}  // namespace
}  // namespace warpdial::testing
