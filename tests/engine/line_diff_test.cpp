#include "engine/base/line_diff.h"

#include <random>

#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(LineDiff, NamesWhatCameAndWhatWent) {
  const LineDiff diff("a\nb\nc\nd\n", "a\n  c\nx\ny\n");
  ASSERT_THAT(diff.changes(), SizeIs(2));
  EXPECT_EQ(diff.changes()[0].first, 2);
  EXPECT_EQ(diff.changes()[0].added, 0);
  EXPECT_THAT(diff.changes()[0].removed, ElementsAre("b\n"));
  EXPECT_EQ(diff.changes()[1].first, 3);
  EXPECT_EQ(diff.changes()[1].added, 2);
  EXPECT_EQ(diff.lineAfter(3), 2);
  for (const int line : {0, 2, 4, 5}) EXPECT_EQ(diff.lineAfter(line), std::nullopt);
}

TEST(LineDiff, KeepsTheBraceThatEndsTheFunction) {
  const LineDiff diff("f {\n  for {\n  }\n  a;\n}\n", "f {\n}\n");
  EXPECT_EQ(diff.lineAfter(5), 2);
  EXPECT_THAT(diff.changes(), SizeIs(1));
}

TEST(LineDiff, AccountsForEveryLineOfBothTexts) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto anyText = [&] {
    std::string text;
    for (auto lines = random() % 12; lines > 0; --lines) text.append(random() % 4, 'x').append("\n");
    return text;
  };
  for (int round = 0; round < 500; ++round) {
    const std::string before = anyText();
    const std::string after = anyText();
    const auto old = linesOf(before);
    const auto now = linesOf(after);
    const LineDiff diff(before, after);
    std::vector<int> covered;
    size_t removed = 0;
    for (const LineDiff::Change& change : diff.changes()) {
      for (int line = change.first; line < change.first + change.added; ++line) covered.push_back(line);
      removed += change.removed.size();
    }
    for (int line = 1; line <= std::ssize(old); ++line) {
      const auto moved = diff.lineAfter(line);
      if (!moved) {
        --removed;
        continue;
      }
      EXPECT_EQ(old[line - 1], now.at(*moved - 1));
      covered.push_back(*moved);
    }
    EXPECT_EQ(removed, 0U);
    EXPECT_EQ(std::set<int>(covered.begin(), covered.end()).size(), now.size());
    EXPECT_EQ(covered.size(), now.size());
  }
}

}  // namespace
}  // namespace warpdial::testing
