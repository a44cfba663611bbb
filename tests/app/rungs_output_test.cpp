// What the commands say of a ladder's rungs, and of a file that was saved before there were any.
#include "engine/platform/files.h"
#include "tests/app/command.h"
#include "tests/support/stair_kernel.h"

namespace warpdial::testing {
namespace {

TEST(RungsOnTheCommandLine, NameTheSourceThatRuns) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "stair");
  for (const auto& [name, text] : stairFiles()) folder.write("stair/" + name, text);
  const auto trace = [&](Strings more) {
    more.insert(more.begin(), {"trace", "stair", "--kernels", folder / "stair", "--set", "way=tiled"});
    return warpdial(more);
  };
  const Json tiled = trace({"--json"}).json();
  EXPECT_EQ(tiled.at("shown_source"), stairFiles().at("tiled.cu"));
  EXPECT_EQ(tiled.at("rung"),
            (Json{{"title", "Through a tile"}, {"number", 2}, {"of", 3}, {"tuned", false}, {"file", "tiled.cu"}}));
  EXPECT_EQ(tiled.at("general_form"), nullptr);
  EXPECT_THAT(trace({}).out, AllOf(HasSubstr("2 of 3 · Through a tile"), HasSubstr("\ntiled.cu:8: ")));

  const Json general = trace({"--json", "--grid", "1"}).json();
  EXPECT_EQ(general.at("shown_source"), stairFiles().at("general.cu"));
  EXPECT_EQ(general.at("rung").at("file"), "general.cu");
  EXPECT_EQ(general.at("general_form"), "the grid is too small for the data");
  EXPECT_THAT(trace({"--grid", "1"}).out, HasSubstr("The general form runs, because the grid is too small"));
  EXPECT_THAT(warpdial({"sweep", "stair", "--kernels", folder / "stair", "--over", "grid.x=1,2,3"}).err,
              HasSubstr("the grid is too small for the data. That is at 1 point\n"));
}

TEST(RungsOnTheCommandLine, AFileFromBeforeThemOpensAsItWas) {
  const std::string old = dataPath("saved/format-2-before-ladders.warpdial");
  const Json run = warpdial({"run", old, "--json"}).json();
  EXPECT_THAT(run.at("shown_source").get<std::string>(), HasSubstr("i < n / DOUBLES"));
  EXPECT_EQ(run.at("rung"), nullptr);
  EXPECT_EQ(run.at("timing").at("origin"), "recorded");
  EXPECT_THAT(run.at("pin").at("message").get<std::string>(),
              AllOf(HasSubstr("n 1048576 → 16777216"), Not(HasSubstr("edit"))));
  const Json checked = warpdial({"run", old, "--set", "n=1024", "--runner", standInRunner(), "--json"}).json();
  EXPECT_EQ(checked.at("check").at("correct"), true);

  const TemporaryFolder folder;
  EXPECT_EQ(warpdial({"plot", old, "--view", "roofline", "-o", folder / "roof.csv"}).status, 0);
  EXPECT_THAT(readFile(folder / "roof.csv", 1 << 20), HasSubstr("roof,21.09518,63717.05,recorded"));
}

}  // namespace
}  // namespace warpdial::testing
