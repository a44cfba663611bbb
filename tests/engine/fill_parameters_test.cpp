// Bounded integers, and the arrays of a sparse matrix.
#include <random>

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/experiment/fill_parameters.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

Buffer bufferFilledBy(const std::string& text, const std::string& name = "a") {
  Scope scope;
  scope.define("n", 5);
  Experiment experiment;
  evaluateArguments({parseArgument(name, text)}, scope, experiment);
  return experiment.buffers.at(0);
}

template <typename Element>
std::vector<Element> elementsFilledBy(const std::string& text, const std::string& name = "a") {
  const Buffer buffer = bufferFilledBy(text, name);
  std::vector<std::byte> bytes(buffer.bytes());
  buffer.initialBytes(0, bytes);
  return elementsOf<Element>(bytes);
}

TEST(FillParameters, RandomIntegersReachTheirBoundAndStayBelowIt) {
  const auto values = elementsFilledBy<int>("i32[1000]:random(min(n, 7) - 2)");
  EXPECT_THAT(std::set(values.begin(), values.end()), ElementsAre(0, 1, 2));
}

TEST(FillParameters, EveryThirdRowIsLong) {
  EXPECT_THAT(elementsFilledBy<int>("i32[n + 1]:csr_starts(n, 2, 4, 3)"), ElementsAre(0, 4, 6, 8, 12, 14));
  EXPECT_THAT(elementsFilledBy<int>("i32[n + 1]:csr_starts(n, 2)"), ElementsAre(0, 2, 4, 6, 8, 10));
}

TEST(FillParameters, ASpreadOfOneMakesABandMatrix) {
  EXPECT_THAT(elementsFilledBy<int>("i32[15]:csr_columns(5, 3, 3, 1, 1)"),
              ElementsAre(0, 1, 2, 0, 1, 2, 1, 2, 3, 2, 3, 4, 2, 3, 4));
}

TEST(FillParameters, CsrAndEllHoldOneMatrixWhateverTheirNames) {
  std::mt19937 random(16);
  for (int trial = 0; trial < 100; ++trial) {
    const size_t rows = 1 + random() % 60;
    const size_t length = random() % 6;
    const size_t longest = length + 1 + random() % 20;
    const size_t every = 1 + random() % 9;
    const size_t spread = 1 + random() % 12;
    const std::string matrix = fmt::format("({}, {}, {}, {}, {})", rows, length, longest, every, spread);
    SCOPED_TRACE(matrix);
    const auto starts = elementsFilledBy<uint32_t>(fmt::format("u32[{}]:csr_starts{}", rows + 1, matrix));
    const auto columns = elementsFilledBy<uint32_t>(fmt::format("u32[{}]:csr_columns{}", starts.back(), matrix), "b");
    const auto values = elementsFilledBy<float>(fmt::format("f32[{}]:csr_values{}", starts.back(), matrix), "c");
    const auto ellColumns = elementsFilledBy<uint32_t>(fmt::format("u32[{}]:ell_columns{}", rows * longest, matrix));
    const auto ellValues = elementsFilledBy<float>(fmt::format("f32[{}]:ell_values{}", rows * longest, matrix));
    ASSERT_LT(std::ranges::max(ellColumns), rows);
    ASSERT_GT(std::ranges::min(values), 0);
    for (size_t row = 0; row < rows; ++row) {
      const size_t count = starts[row + 1] - starts[row];
      ASSERT_EQ(count, row % every == 0 ? longest : length);
      for (size_t k = 0; k < longest; ++k) {
        const size_t entry = starts[row] + k;
        ASSERT_EQ(ellValues[k * rows + row], k < count ? values[entry] : 0);
        ASSERT_EQ(ellColumns[k * rows + row], k < count ? columns[entry] : row);
        ASSERT_TRUE(k == 0 || k >= count || count > rows || columns[entry - 1] < columns[entry]);
      }
    }
  }
}

TEST(FillParameters, TheGpusBuildOfASparseFillGivesTheHostsBits) {
  const std::string source = std::string(resource("engine/experiment/fill_rule.h")) + R"(
__global__ void k(unsigned long long* out) {
  const warpdial::FillRule rule{warpdial::ElementType::F32, warpdial::Fill(8 + blockIdx.x), 0, 7, 0, {99, 2, 9, 4, 3}};
  out[blockIdx.x * 64 + threadIdx.x] = warpdial::elementBits(rule, threadIdx.x);
})";
  const auto traced =
      tracedOutput<uint64_t>(planSource(source, {.arguments = {"out=u64[5*64]"}, .block = Dim3(64), .grid = Dim3(5)}));
  for (size_t i = 0; i < traced.size(); ++i) {
    const FillRule rule{.fill = static_cast<Fill>(8 + i / 64),
                        .seed = 7,
                        .matrix = {.rows = 99, .length = 2, .longest = 9, .every = 4, .spread = 3}};
    ASSERT_EQ(traced[i], elementBits(rule, i % 64)) << i;
  }
}

TEST(FillParameters, BadOnesAreRefusedWithTheirCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"i32[6]:csr_starts", "write csr_starts(ROWS, LENGTH)"},
      {"i32[6]:csr_starts(5, 2, 3)", "write csr_starts(ROWS, LENGTH)"},
      {"i32[6]:csr_starts(5, 2", "must end with ')'"},
      {"i32[5]:csr_starts(5, 2)", "csr_starts of this matrix has 6 elements, not 5"},
      {"f32[10]:csr_columns(5, 2)", "fills integers of 32 or 64 bits, not f32"},
      {"i32[1]:csr_starts(0, 2)", "ROWS must be from 1"},
      {"i32[6]:csr_starts(5, 4, 3, 2)", "LONGEST must be from 4"},
      {"i32[6]:csr_starts(5, 2, 3, 0)", "EVERY must be from 1"},
      {"i32[6]:csr_starts(5, 2^30)", "over the limit of 2,147,483,647 for 32 bits"},
      {"i32[6]:random(0)", "must be from 1"},
      {"i32[6]:random(m)", "'m' is not a number"},
      {"f32[6]:random(3)", "fills integers of 16 bits or more"},
      {"i32[6]:iota(3)", "has no parameters"}};
  for (const auto& one : cases)
    EXPECT_THAT(errorOf([&] { bufferFilledBy(one.first); }), AllOf(HasSubstr("argument 'a'"), HasSubstr(one.second)));
}

TEST(FillParameters, AnyTextIsRefusedOrGivesABufferThatItsSpellingGivesToo) {
  const Strings seeds{"i32[6]:csr_starts(5, 2, 4, 3)", "i64[14]:csr_columns(n, 2, 4, 3, 9)",
                      "f16[20]:ell_values(5,0,4,3)", "u16[9]:random(max(2, n))"};
  constexpr std::string_view kLetters = "0123456789(),-^n ";
  std::mt19937 random(16);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = seeds[random() % seeds.size()];
    const size_t at = text.find(':') + random() % (text.size() - text.find(':'));
    const size_t removed = random() % 3;
    text.replace(at, removed, 1, kLetters[random() % kLetters.size()]);
    Buffer buffer;
    if (errorOf([&] { buffer = bufferFilledBy(text); }) != "no error" || buffer.contents) continue;
    ++accepted;
    ASSERT_EQ(elementsFilledBy<uint8_t>(text), elementsFilledBy<uint8_t>(spellBuffer(buffer.rule))) << text;
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace warpdial::testing
