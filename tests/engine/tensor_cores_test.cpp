// mma and wgmma in the tracer: their values, the layouts of their operands, and the mistakes that are made with them.
#include <fmt/core.h>

#include <random>

#include "engine/platform/files.h"
#include "engine/trace/addresses.h"
#include "engine/trace/matrix_layout.h"
#include "tests/support/product_kernel.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(TensorCores, EveryFormGivesTheBitsOfAnH100) {
  const std::string stored = readFile(dataPath("arithmetic/h100-products.txt"), 1 << 20);
  const auto answers = split(stored, '\n');
  ASSERT_GE(answers.size(), productFormCount());
  for (size_t form = 0; form < productFormCount(); ++form) {
    const ProductTrials trials = productTrialsOf(form);
    EXPECT_EQ(productAnswerOf(trials, ProductKernel(trials).trace()), answers[form]);
  }
}

/// A saved file's PTX does not pass through ptxas.
TEST(TensorCores, AMangledFormIsRefusedOrRun) {
  const Strings pieces{"m64n256k64", "m16n256k16", "m8n8k4", "m32n8k256", "m64n0k16", "m16n8k128", "m256n256k256",
                       "m64n12k16",  "m8n32k4",    "m64n8",  "f64",       "b1",       "s4",        "f32",
                       "tf32",       "e4m3",       "s32",    "sp",        "f16"};
  std::mt19937 random(18);
  size_t refused = 0;
  for (size_t form = 0; form < productFormCount(); form += 2) {
    ProductTrials trials = productTrialsOf(form);
    const std::string mnemonic = trials.name.substr(0, trials.name.find(' '));
    const auto modifiers = split(mnemonic, '.');
    Strings mangled(modifiers.begin(), modifiers.end());
    mangled[2 + random() % (mangled.size() - 2)] = pieces[random() % pieces.size()];
    trials.ptx = replaceAll(trials.ptx, mnemonic, join(mangled, "."));
    if (errorOf([&] { ProductKernel(trials).trace(); }).find("does not know") != std::string::npos) ++refused;
  }
  EXPECT_THAT(refused, Gt(productFormCount() / 4));
}

std::vector<FragmentLayout> layoutsIn(const std::string& ptx) {
  const ptx::Module module = ptx::parse(ptx, {});
  for (const ptx::Instruction& instruction : module.functions[0].instructions) {
    if (auto layouts = fragmentLayoutsOf(instruction); !layouts.empty()) return layouts;
  }
  return {};
}

std::vector<FragmentLayout> layoutsOfInstruction(const std::string& instruction) {
  return layoutsIn(".version 8.3\n.target sm_90a\n.entry k() { .reg .b32 r<9>; .reg .b64 x;\n" + instruction + "; }");
}

/// The thread, the register and the part of it.
std::array<unsigned, 3> holderOf(const FragmentLayout& layout, unsigned row, unsigned column) {
  const auto cell = std::ranges::find(layout.cells, std::pair(row, column),
                                      [](const FragmentCell& one) { return std::pair(one.row, one.column); });
  if (cell == layout.cells.end()) return {};
  return {cell->thread, cell->index, cell->part};
}

TEST(TensorCores, ALayoutHoldsEachElementOnce) {
  for (size_t form = 0; form < productFormCount(); form += 3) {
    const ProductTrials trials = productTrialsOf(form);
    const std::vector<FragmentLayout> layouts = layoutsIn(trials.ptx);
    ASSERT_THAT(layouts, Not(IsEmpty())) << trials.name;
    for (const FragmentLayout& layout : layouts) {
      std::vector<int> holders(size_t{layout.rows} * layout.columns);
      for (const FragmentCell& cell : layout.cells) {
        if (cell.column < layout.columns && cell.index < layout.registers.size())
          ++holders.at(cell.row * layout.columns + cell.column);
      }
      EXPECT_EQ(std::ranges::count(holders, 1), std::ssize(holders)) << trials.name << " " << layout.name;
    }
  }
}

TEST(TensorCores, LayoutsAreThoseOfThePtxManual) {
  const auto mma = layoutsOfInstruction(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {r0,r1,r2,r3}, {r4,r5,r6,r7}, {r8,r8}, {r0,r1,r2,r3}");
  ASSERT_THAT(mma, SizeIs(4));
  EXPECT_THAT(holderOf(mma[0], 9, 11), ElementsAre(5, 3, 1));
  EXPECT_THAT(holderOf(mma[1], 10, 3), ElementsAre(13, 1, 0));
  const auto wgmma = layoutsOfInstruction(
      "wgmma.mma_async.sync.aligned.m64n16k8.f32.tf32.tf32 {r0,r1,r2,r3,r4,r5,r6,r7}, x, x, 1, 1, 1");
  ASSERT_THAT(wgmma, SizeIs(1));
  EXPECT_THAT(holderOf(wgmma[0], 58, 13), ElementsAre(96 + 8 + 2, 7, 0));
  const auto tiles = layoutsOfInstruction("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {r0,r1}, [x]");
  ASSERT_THAT(tiles, SizeIs(1));
  EXPECT_THAT(holderOf(tiles[0], 8 + 3, 6), ElementsAre(25, 1, 1));

  const SharedMatrix swizzled = decodeMatrixDescriptor(uint64_t{1} << 62 | uint64_t{64} << 32 | 128, 16, false);
  EXPECT_EQ(sharedAddressOf(swizzled, 11, 9) - trace::kFlatBase, 2048 + 1024 + 3 * 128 + (1 ^ 3) * 16 + 2);
}

/// Each of `steps` passes adds 16 to every sum, and leaves its wgmma in flight.
constexpr const char* kWarpgroupLoop = R"(__global__ void product(float* out, const unsigned* in, int steps) {
  __shared__ __align__(1024) unsigned tiles[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) tiles[i] = 0x3C003C00;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  unsigned long long tile = __cvta_generic_to_shared(tiles) >> 4 | 8 << 16 | 16ull << 32;
  float d[4] = {};
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {
    unsigned a = 0x3C003C00;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, {%4,%4,%4,%4}, %5, 1, 1, 1, 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a), "l"(tile));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    for (float& sum : d) asm volatile("" : "+f"(sum) :: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  out[blockIdx.x * 128 + threadIdx.x] = d[0] + d[1] +
                     d[2] + d[3];
})";

using SourceEdits = std::vector<std::pair<std::string, std::string>>;

Plan planWarpgroupLoop(const SourceEdits& edits, const std::string& block = "128") {
  std::string source = kWarpgroupLoop;
  for (const auto& [from, to] : edits) source = replaceAll(source, from, to);
  return planFile(requestOf(source, {}, {"block=" + block, "grid=2", "out=f32[256]", "in=u32[8]:iota", "steps=3"}));
}

std::vector<Finding> errorsOfPlan(const Plan& plan) {
  std::vector<Finding> errors = traceAll(plan).findings;
  std::erase_if(errors, [](const Finding& finding) { return !finding.isError(); });
  return errors;
}

auto isOnlyError(FindingKind kind, const std::vector<int>& lines, const std::string& words) {
  return ElementsAre(AllOf(Field(&Finding::kind, kind), ::testing::Property(&Finding::lines, lines),
                           Field(&Finding::message, HasSubstr(words))));
}

TEST(Wgmma, ProductsChainOnAccumulatorsThatAreInFlight) {
  EXPECT_THAT(tracedOutput<float>(planWarpgroupLoop({})), Each(4 * 3 * 16));
}

TEST(Wgmma, AnEpilogueNeedsACommitAndAWait) {
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({{"aligned 0;", "aligned 1;"}})),
              isOnlyError(FindingKind::MissingWait, {11, 17}, "Put wgmma.wait_group 0 before line 17"));
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({{"wgmma.commit_group.sync.aligned;", ""}})),
              isOnlyError(FindingKind::MissingWait, {11, 17}, "is in no group yet"));
}

TEST(Wgmma, TheRegistersOfAMustLastUntilTheWait) {
  for (const char* next : {"a = in[step];", "a = step ^ threadIdx.x;"}) {
    EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({{"a = 0x3C003C00;", next}})),
                isOnlyError(FindingKind::MissingWait, {9, 11}, "overwrites a register of A on line 9"));
  }
  const SourceEdits waitsAfterTheLoad{{"a = 0x3C003C00;", "a = in[step];"},
                                      {"wgmma.fence", "wgmma.wait_group.sync.aligned 0; wgmma.fence"}};
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop(waitsAfterTheLoad)), IsEmpty());
}

TEST(Wgmma, ADescriptorMustStayInSharedMemory) {
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({{"8 << 16", "512 << 16"}})),
              isOnlyError(FindingKind::OutOfBounds, {11}, "descriptor of B leads to byte 8,192"));
}

TEST(Wgmma, AWarpgroupMustBeWhole) {
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({}, "96")),
              isOnlyError(FindingKind::BadWarpgroup, {11}, "the block has only 96 threads"));
  EXPECT_THAT(errorsOfPlan(planWarpgroupLoop({{"float d[4]", "if (threadIdx.x >= 64) return; float d[4]"}})),
              isOnlyError(FindingKind::BadWarpgroup, {11}, "but thread 64 does not"));
}

/// ptxas gives each thread 168 registers at the start, if the launch bounds name the number of blocks.
std::vector<Finding> errorsOfResizing(const std::string& bounds, int fewer, int more) {
  const std::string source = fmt::format(R"(__global__ void __launch_bounds__({}) resize(int* out) {{
    if (threadIdx.x < 128) {{
      asm volatile("setmaxnreg.dec.sync.aligned.u32 {};");
    }} else {{
      asm volatile("setmaxnreg.inc.sync.aligned.u32 {};");
    }}
    __syncthreads();
    out[threadIdx.x] = 1;
  }})",
                                         bounds, fewer, more);
  return errorsOfPlan(planFile(requestOf(source, {}, {"block=384", "grid=1", "out=i32[384]"})));
}

TEST(Setmaxnreg, AWarpgroupGainsOnlyWhatAnotherGivesUp) {
  EXPECT_THAT(errorsOfResizing("384, 1", 24, 240), IsEmpty());
  EXPECT_THAT(errorsOfResizing("384, 1", 40, 240),
              isOnlyError(FindingKind::Hang, {5}, "for 240 registers, and can get only 224"));
  EXPECT_THAT(errorsOfResizing("384, 1", 176, 176),
              Contains(Field(&Finding::message, HasSubstr("setmaxnreg.dec for 176 registers, but has 168"))));
  EXPECT_THAT(errorsOfResizing("384", 40, 240), IsEmpty()) << "ptxas ignores the instruction here.";
}

TEST(TensorCores, WmmaLoadsElementsOfUnderAByte) {
  const std::string source = R"(#include <mma.h>
    using namespace nvcuda::wmma;
    __global__ void narrow(int* out, const unsigned* in) {
      fragment<matrix_a, 8, 8, 32, experimental::precision::u4, row_major> a;
      fragment<matrix_b, 8, 8, 32, experimental::precision::u4, col_major> b;
      fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> bitsOfA;
      fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> bitsOfB;
      fragment<accumulator, 8, 8, 32, int> sums;
      fragment<accumulator, 8, 8, 128, int> counts;
      load_matrix_sync(a, in, 64);
      load_matrix_sync(b, in + 64, 32);
      load_matrix_sync(bitsOfA, in, 256);
      load_matrix_sync(bitsOfB, in + 64, 128);
      fill_fragment(sums, 0);
      fill_fragment(counts, 0);
      mma_sync(sums, a, b, sums);
      bmma_sync(counts, bitsOfA, bitsOfB, counts);
      store_matrix_sync(out, sums, 8, mem_row_major);
      store_matrix_sync(out + 64, counts, 8, mem_row_major);
    })";
  std::vector<int> expected(128);
  for (unsigned i = 0; i < 64 * 4; ++i) {
    const unsigned a = i / 32 * 8 + i % 4;
    const unsigned b = 64 + i % 32;
    expected[i / 4] += static_cast<int>(a % 16 * (b % 16) + a / 16 * (b / 16));
    expected[64 + i / 4] += std::popcount(a ^ b);
  }
  EXPECT_EQ(tracedOutput<int>(planSource(source, {.arguments = {"out=i32[128]", "in=u32[96]:iota"}})), expected);
}

}  // namespace
}  // namespace warpdial::testing
