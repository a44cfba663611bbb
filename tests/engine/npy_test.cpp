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
  EXPECT_THAT(
      problem(npy("{'descr': [('x', '<f4'), ('y', '<i4')], 'fortran_order': False, 'shape': (1,)}", "12345678")),
      HasSubstr("structured array"));
  EXPECT_THAT(problem(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4,)}", "1234")), HasSubstr("cut short"));
  EXPECT_THAT(problem(npy("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "")), HasSubstr("plain numbers"));
  EXPECT_THAT(problem(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 9)}", "")),
              HasSubstr("limit"));
}

TEST(Npy, AnArgumentNamesOneInEitherCaseAndAnArchiveIsRefusedByName) {
  const TemporaryFolder folder;
  const std::string path = folder.write("A.NPY", formatNpy({.type = ElementType::I32, .bytes = "12345678"}));
  EXPECT_EQ(std::get<BufferSpec>(parseArgument("in", path).value).count, "2");
  EXPECT_THAT(errorOf([&] { parseArgument("in", folder.write("z.npz", "PK\3\4")); }), HasSubstr("a .npz archive"));
}

TEST(Npy, OneOverTheLimitIsRefusedFromItsSize) {
  const TemporaryFolder folder;
  const std::string path = folder.write("huge.npy", "");
  std::filesystem::resize_file(path, 3 * kMaxArrayBytes);
  EXPECT_THAT(errorOf([&] { readNpy(path); }), HasSubstr("over the limit of 1 GiB: it has 3,221,225,472 bytes"));
}

TEST(Npy, BooleansBecomeTheKernelsNumbersAndBytesStayBytes) {
  const auto with = [](const char* type, const std::string& code) {
    FileRequest request =
        requestOf(fmt::format("__global__ void k(const {}* in, float* out) {{ *out = in[0]; }}", type), "k",
                  {"out=f32[1]", "block=1", "grid=1"});
    const NpyArray array =
        parseNpy(npy("{'descr': '" + code + "', 'fortran_order': False, 'shape': (4,)}", "\1\1\0\0"s), "a");
    request.set(parseArgument("in", "in.npy", [&](const std::string& /*path*/) { return NpyArray(array); }));
    const Plan plan = planFile(request);
    return fmt::format("{}: {}", tracedOutput<float>(plan).at(0), join(plan.manifest->file().notes, "; "));
  };
  EXPECT_EQ(with("float", "|b1"), "1: converted the array for in from bool to f32");
  EXPECT_EQ(with("int", "|b1"), "1: converted the array for in from bool to i32");
  EXPECT_EQ(with("bool", "|b1"), "1: ");
  EXPECT_THAT(with("int", "|u1"), HasSubstr("257: passed the uint8 array for in as bytes"));
  EXPECT_EQ(with("unsigned char", "|u1"), "1: ");
}

}  // namespace
}  // namespace warpdial::testing
