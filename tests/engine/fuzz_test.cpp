// Replays the fuzzers' seeds, and every input that once made them fail.
#include "engine/platform/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Fuzz, SeedsAreReadAndPastFindingsDoNoHarm) {
  for (const FuzzTarget& target : kFuzzTargets) {
    size_t seeds = 0;
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("fuzz/").append(target.name))) {
      const bool isSeed = entry.path().filename().string().starts_with("seed");
      const bool read = feed(target, readFile(entry.path(), 1 << 20));
      EXPECT_TRUE(read || !isSeed) << entry.path();
      seeds += isSeed ? 1 : 0;
    }
    EXPECT_GT(seeds, 0U) << target.name;
  }
}

}  // namespace
}  // namespace warpdial::testing
