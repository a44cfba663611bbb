#include "engine/experiment/npy.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using std::operator""s;

std::string npy(const std::string& dictionary, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

TEST(Npy, ReadsEitherByteOrderAndEitherIndexOrder) {
  const NpyArray array =
      parseNpy(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n", "\0\1\0\4\0\2\0\5\0\3\0\6"s), "a");
  EXPECT_EQ(array.type, ElementType::I16);
  EXPECT_EQ(array.bytes, "\1\0\2\0\3\0\4\0\5\0\6\0"s);
  EXPECT_EQ(parseNpy(npy("{'descr': '|b1', 'fortran_order': False, 'shape': (), }", "\1"), "a").count(), 1U);
  EXPECT_EQ(parseNpy(formatNpy(array), "a").bytes, array.bytes);
  EXPECT_EQ(formatNpy(array).size() % 64, 12U);
}

TEST(Npy, NamesWhatIsWrong) {
  const auto problem = [](const std::string& contents) { return errorOf([&] { parseNpy(contents, "a.npy"); }); };
  EXPECT_THAT(problem("1,2,3"), HasSubstr("not a .npy"));
  EXPECT_THAT(problem(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4,)}", "1234")), HasSubstr("cut short"));
  EXPECT_THAT(problem(npy("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "")), HasSubstr("plain numbers"));
  EXPECT_THAT(problem(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 9)}", "")),
              HasSubstr("limit"));
}

}  // namespace
}  // namespace warpdial::testing
