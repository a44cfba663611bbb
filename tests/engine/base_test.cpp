#include "engine/base/encoding.h"
#include "engine/base/small_float.h"
#include "engine/platform/files.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Text, ReadsExtents) {
  EXPECT_EQ(parseExtent("7,5,3", "--block"), (Dim3{7, 5, 3}));
  EXPECT_EQ(parseExtent("32x8", "--block"), (Dim3{32, 8, 1}));
  for (const char* bad : {"", "0", "-1", "1,,2", "1,2,3,4", "1.5", "many", "99999999999"}) {
    EXPECT_THAT(errorOf([&] { parseExtent(bad, "--block"); }), HasSubstr("--block")) << bad;
  }
}

TEST(Text, ReadsBytesWithUnits) {
  EXPECT_EQ(parseBytes("2GB", "cap"), 2'000'000'000U);
  EXPECT_EQ(parseBytes("1.5 KiB", "cap"), 1536U);
  EXPECT_THAT(errorOf([] { parseBytes("-1", "cap"); }), HasSubstr("cap '-1'"));
}

TEST(Text, WritesNumbersForPeople) {
  EXPECT_EQ(grouped(1234567), "1,234,567");
  EXPECT_EQ(formatBandwidth(1612.4), "1,612 GB/s");
  EXPECT_EQ(formatBandwidth(0.01234), "0.0123 GB/s");
  EXPECT_EQ(formatDuration(1332), "1.33 ms");
  EXPECT_EQ(formatBytes(49152), "48 KiB");
}

TEST(Files, NamesWhatWentWrong) {
  const TemporaryFolder folder;
  EXPECT_THAT(errorOf([&] { readFile(folder / "absent.cu", 10); }),
              AllOf(HasSubstr("absent.cu"), HasSubstr("No such file")));
  EXPECT_THAT(errorOf([&] { readFile(folder.write("long", "0123456789A"), 10); }), HasSubstr("over the limit"));
  EXPECT_THAT(errorOf([&] { writeFile(folder / "absent/out.png", "x"); }), HasSubstr("cannot write"));
}

TEST(SmallFloat, EveryNumberSurvivesARoundTrip) {
  for (const SmallFloat format : {kHalf, kBfloat}) {
    for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
      const double value = format.decode(static_cast<uint16_t>(bits));
      ASSERT_EQ(format.encode(value), std::isnan(value) ? 0x7FFF : bits);
    }
  }
  EXPECT_EQ(kBfloat.decode(0x3F80), 1.0);
  EXPECT_EQ(kHalf.decode(0x7BFF), 65504.0);
}

}  // namespace
}  // namespace warpdial::testing
