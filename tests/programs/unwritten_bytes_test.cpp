#include "engine/trace/unwritten_bytes.h"

#include <gtest/gtest.h>

#include <random>

namespace warpdial::trace {
namespace {

std::vector<ByteRange> rangesOf(const std::vector<bool>& written) {
  std::vector<ByteRange> ranges;
  for (uint64_t at = 0; at < written.size(); ++at) {
    if (written[at]) continue;
    if (ranges.empty() || ranges.back().end != at) ranges.push_back({.start = at, .end = at});
    ++ranges.back().end;
  }
  return ranges;
}

TEST(UnwrittenBytes, AgreeWithAFlagForEachByte) {
  constexpr uint64_t kBytes = 200'001;
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<bool> written(kBytes);
  const auto anyRange = [&] {
    const uint64_t start = random() % kBytes;
    return ByteRange{.start = start, .end = std::min(kBytes, start + 1 + random() % (uint64_t{1} << random() % 11))};
  };
  const auto write = [&](ByteRange range) {
    for (uint64_t at = range.start; at < range.end; ++at) written[at] = true;
    return range;
  };
  Buffer buffer{.name = "data", .rule = {.type = ElementType::U8, .count = kBytes}, .unwritten = rangesOf(written)};
  for (int i = 0; i < 100; ++i) removeRange(buffer.unwritten, write(anyRange()));
  ASSERT_EQ(buffer.unwritten, rangesOf(written));

  UnwrittenBytes bytes(buffer);
  for (int i = 0; i < 2000; ++i) {
    bytes.noteWrite(write(anyRange()));
    const ByteRange asked = anyRange();
    uint64_t count = 0;
    for (uint64_t at = asked.start; at < asked.end; ++at) count += static_cast<uint64_t>(written[at]);
    ASSERT_EQ(bytes.isAllUnwritten(asked), count == 0);
    ASSERT_EQ(bytes.isAllWritten(asked), count == asked.end - asked.start);
  }
  EXPECT_EQ(bytes.ranges(), rangesOf(written));
}

}  // namespace
}  // namespace warpdial::trace
