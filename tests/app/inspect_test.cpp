// `warpdial inspect`, against values that were worked out from the source.
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

Outcome inspectKernel(const std::string& kernel, const Strings& options) {
  Strings arguments{"inspect", dataPath("inspected.cu"), "--kernel", kernel, "--compiler", "nvrtc"};
  const Strings launch =
      kernel == "sum" ? Strings{"--block", "8", "--grid", "2", "--arg", "in=i32[16]:iota", "--arg", "out=i32[1]:zeros"}
                      : Strings{"--block", "2,2", "--grid", "2,2", "--arg", "out=f32[16]"};
  arguments.insert(arguments.end(), launch.begin(), launch.end());
  arguments.insert(arguments.end(), options.begin(), options.end());
  return warpdial(arguments);
}

std::string inspectedField(const std::string& kernel, Strings options, const char* field) {
  options.emplace_back("--json");
  const Outcome outcome = inspectKernel(kernel, options);
  if (outcome.status != 0) return outcome.err;
  return outcome.json()[field].dump();
}

std::string inspectedValues(const std::string& kernel, const std::string& at, const std::string& names,
                            const std::string& block = "0") {
  return inspectedField(kernel, {"--at", at, "--print", names, "--show-block", block}, "values");
}

TEST(Inspect, GivesEachThreadsValuesAtItsOwnVisitOfALine) {
  EXPECT_EQ(inspectedValues("sum", "18:2", "gap,s,s[t + gap]", "1"),
            R"({"gap":[2,2,null,null,null,null,null,null],"s":[20,22,24,26,12,13,14,15],)"
            R"("s[t + gap]":[24,26,null,null,null,null,null,null]})");
  EXPECT_EQ(inspectedValues("sum", "15:3", "gap"), R"({"gap":[2,2,2,2,2,2,2,2]})");
  EXPECT_EQ(inspectedValues("mixed", "29:2", "total"), R"({"total":[null,20,40,null]})");
  EXPECT_EQ(inspectedValues("mixed", "8:4", "a,doubled"), R"({"a":[null,null,20,null],"doubled":[null,null,40,null]})");
  EXPECT_EQ(inspectedValues("mixed", "31", "p.x,p,tile", "1,1"),
            R"({"p.x":[0.0,0.5,1.0,null],"p":[{"x":0.0,"y":"inf"},{"x":0.5,"y":1.0},{"x":1.0,"y":0.5},null],)"
            R"("tile":[0.0,20.5,null,83.0,null,null]})");
}

TEST(Inspect, ListsTheWritesToAnElementOldestFirst) {
  EXPECT_EQ(
      inspectedField("sum", {"--who", "out[0]"}, "writes"),
      R"([{"block":[0,0,0],"thread":[0,0,0],"line":20,"value":28},{"block":[1,0,0],"thread":[0,0,0],"line":20,"value":120}])");
  EXPECT_EQ(
      inspectedField("mixed", {"--who", "out[10]"}, "writes"),
      R"([{"block":[0,1,0],"thread":[0,1,0],"line":31,"value":-1.0},{"block":[0,1,0],"thread":[0,1,0],"line":32,"value":2.0}])");
  EXPECT_EQ(inspectedField("mixed", {"--who", "out[3]"}, "writes"), "[]");
  EXPECT_EQ(inspectedField("mixed", {"--who", "tile[1][0]", "--show-block", "1"}, "writes"),
            R"([{"block":[1,0,0],"thread":[0,1,0],"line":30,"value":83.0}])");
  EXPECT_THAT(inspectedField("points", {"--who", "out[1].y", "--show-block", "0"}, "writes"),
              HasSubstr(R"("thread":[1,0,0],"line":35,"value":7.0})"));
  EXPECT_THAT(inspectedField("points", {"--who", "out[1]"}, "writes"), HasSubstr(R"({"x":1.0,"y":7.0})"));
}

TEST(Inspect, TakesARowAndAColumnOfACatalogueKernelsMatrix) {
  const Json write =
      warpdial({"inspect", "transpose", "--set", "n=64", "--who", "out[35][4]", "--json"}).json()["writes"].at(0);
  EXPECT_EQ(write["block"].dump() + write["thread"].dump(), "[1,0,0][4,3,0]");
}

TEST(Inspect, PrintsTablesWithoutJson) {
  EXPECT_THAT(inspectKernel("sum", {"--at", "18:2", "--print", "gap,s"}).out,
              AllOf(HasSubstr("inspected.cu:18, visit 2, block 0: reached by 2 of 8 threads"), HasSubstr("0 to 1"),
                    HasSubstr("s, when the first thread gets there")));
  EXPECT_THAT(inspectKernel("sum", {"--who", "s[1]"}).out, HasSubstr("3 writes to s[1] in block 0, oldest first"));
}

TEST(Inspect, NamesWhatIsWrongWithARequest) {
  const std::vector<std::pair<Strings, std::string>> requests{
      {{}, "inspect needs --at"},
      {{"--at", "14"}, "--at requires --print"},
      {{"--at", "14", "--print", "t", "--who", "out[0]"}, "excludes"},
      {{"--at", "14:0", "--print", "t"}, "each from 1, not '14:0'"},
      {{"--at", "19", "--print", "t"}, "the nearest lines with code are 18 and 20"},
      {{"--at", "30", "--print", "t"}, "the last line with code is 21"},
      {{"--at", "14", "--print", "t,"}, "--print needs NAME"},
      {{"--at", "14:9", "--print", "nothing"}, "nothing"},
      {{"--at", "14", "--print", "t", "--show-block", "0,1"}, "there is no block 0,1: the grid is 2"},
      {{"--who", "out[1]"}, "out[1] is outside out"},
      {{"--who", "in"}, "name one element"},
      {{"--who", "sums[0]"}, "it has in, out, s"},
      {{"--who", "out[0].x"}, "a member x that is not there"},
      {{"--who", "out[t]"}, "not a whole number"},
  };
  for (const auto& [options, message] : requests) {
    const Outcome outcome = inspectKernel("sum", options);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace warpdial::testing
