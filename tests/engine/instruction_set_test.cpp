// Surfaces, the stack, and the instructions that the manual lists as unknown. See docs/instructions.md.
#include <random>

#include "engine/compile/diagnostics.h"
#include "engine/platform/files.h"
#include "engine/saved/pointer_json.h"
#include "engine/trace/decoder.h"
#include "tests/support/arithmetic_kernels.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr const char* kSurfaceKernels = R"(__global__ void shift(cudaSurfaceObject_t image, int step, int by) {
  const int x = threadIdx.x, y = blockIdx.x;
  const float value = surf2Dread<float>(image, 4 * (x + by), y, cudaBoundaryModeClamp);
  surf2Dwrite(value + 100, image, step * x, y);
})";

Plan planShift(const Strings& arguments) {
  Strings all{"pixels=f32[32*2]:iota", "image=surface(pixels, 32)"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return planSource(kSurfaceKernels, {.arguments = all, .grid = {2}});
}

TEST(Surfaces, AKernelWritesTheBufferOfATypedOne) {
  const Plan plan = planShift({"step=4", "by=0"});
  const std::vector<float> pixels = tracedOutput<float>(plan, "pixels");
  for (size_t i = 0; i < pixels.size(); ++i) EXPECT_EQ(pixels[i], static_cast<float>(i + 100));
  const TraceReport report = traceAll(plan);
  EXPECT_THAT(report.findings, IsEmpty());
  ASSERT_THAT(report.accesses, SizeIs(2));
  EXPECT_EQ(report.accesses[1].describe(), "surface store to pixels");
}

TEST(Surfaces, OverrunsMisalignmentsAndRacesAreFound) {
  const TraceReport overrun = traceAll(planShift({"step=8", "by=0"}));
  EXPECT_THAT(
      overrun.findings,
      Contains(Field(&Finding::message,
                     HasSubstr("writes byte 128 of row 0 of pixels, but that surface is 128 bytes wide and 2 high"))));
  EXPECT_EQ(overrun.fatalFault, FatalFault::IllegalAddress);
  EXPECT_THAT(traceAll(planShift({"step=1", "by=0"})).findings,
              Contains(AllOf(Field(&Finding::line, 4), Field(&Finding::message, HasSubstr("x counts bytes")))));
  const TraceReport flat =
      traceAll(planSource(kSurfaceKernels, {{"pixels=f32[32]", "image=surface(pixels)", "step=4", "by=0"}}));
  EXPECT_THAT(flat.findings, Contains(Field(&Finding::message, HasSubstr("as if it were 2-D, but it is 1-D"))));
  EXPECT_FALSE(flat.fatalFault);
  EXPECT_THAT(traceAll(planShift({"step=4", "by=1"})).findings, Contains(Field(&Finding::kind, FindingKind::Race)));
}

TEST(Surfaces, OneIsProposedForAParameter) {
  const TraceReport report =
      traceAll(planFile(requestOf(kSurfaceKernels, {}, {"step=4", "by=0", "block=32", "grid=4"})));
  EXPECT_FALSE(report.hasError());
  EXPECT_THAT(report.accesses, SizeIs(2));
}

TextureLayout typedSurface(const std::string& text) {
  Scope scope;
  Experiment experiment;
  const auto arguments =
      evaluateArguments({parseArgument("b", "f64[24]"), parseArgument("s", text)}, scope, experiment);
  return std::get<TextureValue>(arguments.back().value).layout.value();
}

TEST(Surfaces, TheirShapesCanBeTypedAndSaved) {
  EXPECT_THAT(typedSurface("surface(b)").extent, ElementsAre(24, 1, 1));
  EXPECT_THAT(typedSurface("surface( b, max(2, 4), 3 )").extent, ElementsAre(4, 3, 2));
  const TextureLayout rows = typedSurface("surface(b, 4, layered)");
  const Json saved{{"pointers", pointersJson({{.texture = TextureValue{.layout = rows}}})}};
  const TextureLayout read = readPointers(warpdial::Field(saved, "test")).at(0).texture.value().layout.value();
  EXPECT_TRUE(read.isSurface && read.isOneRow && read.shape == TextureLayout::Shape::Layered);
  EXPECT_THAT(read.extent, ElementsAre(4, 1, 6));
  EXPECT_EQ(read.channels, 2);

  EXPECT_THAT(errorOf([] { typedSurface("surface(b, 5)"); }), HasSubstr("do not make whole rows of 5"));
  EXPECT_THAT(errorOf([] { typedSurface("surface(b, 4, 0)"); }), HasSubstr("do not make whole slices"));
  EXPECT_THAT(errorOf([] { typedSurface("surface(b, 1, 2, 3)"); }), HasSubstr("write surface(BUFFER)"));
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text = "surface(b, 4, 3, layered)";
    for (int edit = 0; edit < 2; ++edit) text[8 + random() % 17] = "(), 0-b7"[random() % 8];
    TextureLayout layout{.extent = {24, 1, 1}};
    errorOf([&] { layout = typedSurface(text); });
    EXPECT_EQ(layout.extent[0] * layout.extent[1] * layout.extent[2], 24U) << text;
  }
}

TEST(Stack, AllocaIsFreedOnReturnAndHasALimit) {
  const std::string source = R"(__device__ __noinline__ int sum(int n) {
  volatile int* values;
  asm volatile("alloca.u64 %0, %1, 4; cvta.local.u64 %0, %0;" : "=l"(values) : "l"(n * sizeof(int)));
  for (int i = 0; i < n; ++i) values[i] = i;
  return values[n - 1] + values[threadIdx.x];
}
__global__ void k(int* out, int n) { for (int i = 0; i < n; ++i) out[threadIdx.x] = sum(n); })";
  EXPECT_EQ(tracedOutput<int>(planSource(source, {{"out=i32[32]", "n=100"}})).at(5), 104);
  EXPECT_THAT(errorOf([&] {
                traceAll(planSource(source, {{"out=i32[32]", "n=2000"}}));
              }),
              HasSubstr("alloca asks for more"));
}

/// An example of each name in the manual's table.
std::map<std::string, std::string> unknownInstructions() {
  return {
      {"tcgen05", "tcgen05.ld.sync.aligned.32x32b.x2.b32 {a0, a1}, [a2]"},
      {"clusterlaunchcontrol", "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p0, A0"},
      {"st.bulk", "st.bulk.weak.shared::cta [sharedCell], 8, 0"},
      {"mma.kind::f8f6f4",
       "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m1.f32 {4*d}, {4*a}, {2*b}, {4*d}"},
      {"mma.block_scale",
       "mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e4m3.f32.ue8m0 {4*d}, {4*a}, {2*b}, "
       "{4*d}, "
       "a5, {0, 0}, a6, {0, 0}"},
      {"ldmatrix.m16n16", "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {2*a}, [sharedCell]"},
      {"stmatrix.m16n8", "stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [sharedCell], {a0}"},
      {"cp.async.bulk.tensor.tile::gather4",
       "cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes [a0], [A0, {5*b}], [a1]"},
      {"cp.async.bulk.tensor.cta_group::2",
       "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.cta_group::2 [a0], [A0, {2*b}], "
       "[a1]"},
      {"cvt.rs", "cvt.rs.f16x2.f32 a0, a1, a2, a3"},
      {"cvt.e2m1x2", "cvt.rn.satfinite.e2m1x2.f32 c0, a1, a2"},
      {"cvt.e2m3x2", "cvt.rn.f16x2.e2m3x2 a0, h0"},
      {"cvt.e3m2x2", "cvt.rn.satfinite.e3m2x2.f32 h0, a1, a2"},
      {"cvt.ue8m0x2", "cvt.rz.ue8m0x2.f32 h0, a1, a2"},
      {"add.f32x2", "add.f32x2 A0, A0, A1"},
      {"add.f32.f16", "add.f32.f16 a0, h0, a1"},
      {"max.abs", "max.abs.f32 a0, a1, a2, a3"},
      {"redux.f32", "redux.sync.max.f32 a0, a1, -1"},
      {"multimem", "multimem.st.global.b32 [globalCell], a0"},
      {"pmevent", "pmevent 1"},
      {"istypep", "istypep.texref p0, A0"},
      {"suq.channel_order", "suq.channel_order.b32 a0, [A0]"},
      {"txq.array_size", "txq.array_size.b32 a0, [A0]"},
      {"tex.2dms", "tex.2dms.v4.s32.s32 {4*a}, [A0, {4*b}]"},
      {"tex.f16", "tex.2d.v4.f16.f32 {4*h}, [A0, {2*b}]"},
      {"vadd.min", "vadd.s32.s32.s32.min a0, a1, a2, a3"},
      {"vshl.sat", "vshl.s32.s32.u32.sat.clamp a0, a1, a2"},
      {"vmad.sat", "vmad.s32.s32.s32.sat a0, a1, a2, a3"},
      {"vmad.shr7", "vmad.s32.s32.s32.shr7 a0, a1, a2, a3"},
      {"fma.rz.bf16", "fma.rz.bf16 h0, h1, h2, h3"},
      {"call", "call cudaLaunchDevice"},
  };
}

/// What stands in backquotes in the first column of the manual's last table.
std::set<std::string> listedAsUnknown() {
  const std::string manual = readFile(dataPath("../../docs/instructions.md"), 1 << 20);
  std::set<std::string> names;
  for (const std::string_view row : split(std::string_view(manual).substr(manual.find("| unknown |")), '\n')) {
    if (!row.starts_with("| `")) continue;
    const auto parts = split(split(row, '|').at(1), '`');
    for (size_t i = 1; i < parts.size(); i += 2) names.emplace(parts[i]);
  }
  return names;
}

std::string refusalOfForm(const std::string& form) {
  return errorOf([&] { FormKernel({form}).trace(); });
}

TEST(UnknownInstructions, EachThatTheManualListsIsNamedWithItsLine) {
  std::set<std::string> names;
  for (const auto& [name, form] : unknownInstructions()) {
    names.insert(name);
    EXPECT_THAT(refusalOfForm(form),
                HasSubstr(fmt::format("forms.ptx:18: the tracer does not know the instruction '{}'",
                                      form.substr(0, form.find(' ')))));
  }
  EXPECT_EQ(listedAsUnknown(), names);
}

TEST(UnknownInstructions, EveryOtherOpcodeOfPtxIsKnown) {
  constexpr std::string_view kOpcodes =
      "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev brkpt brx call "
      "clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a dp4a elect ex2 exit fence "
      "fma fns getctarank griddepcontrol isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max "
      "mbarrier membar min mma mov movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu "
      "prmt rcp red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore "
      "stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap testp tex tld4 trap txq vabsdiff "
      "vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 "
      "vshl vshr vsub vsub2 vsub4 wgmma wmma xor";
  const std::set<std::string> listed = listedAsUnknown();
  for (const std::string_view word : split(kOpcodes, ' ')) {
    const std::string opcode(word);
    EXPECT_TRUE(trace::knowsOpcode(opcode) || listed.contains(opcode)) << opcode;
  }
}

TEST(UnknownInstructions, OperandsThatCannotBeReadMatterOnlyWhereTheyAreReached) {
  for (const std::string form : {"later.op a0, <a1 : a2>, [a3]{1}", "add.u32 a0, a1[2], a2", "add.u32 a0, a1.b0, a2"}) {
    EXPECT_THAT(refusalOfForm(form), HasSubstr(fmt::format("18: the tracer does not know the instruction '{}'",
                                                           form.substr(0, form.find(' ')))));
    EXPECT_EQ(refusalOfForm("mov.pred p0, 0; @p0 " + form), "no error");
  }
}

TEST(UnknownInstructions, OneThatTheGpuLacksIsAnErrorOnItsLineOfTheSource) {
  const std::string source = "__global__ void k() {\n\n  asm volatile(\"tcgen05.fence::before_thread_sync;\");\n}";
  EXPECT_THAT(errorOf([&] { planSource(source, {}); }),
              AllOf(HasSubstr("test.cu(3): error: Instruction 'tcgen05.fence'"), HasSubstr("Blackwell")));
  const TemporaryFolder folder;
  const std::string ptx = folder.write("later.ptx",
                                       ".version 8.7\n.target sm_100a\n.address_size 64\n.entry k() {\n"
                                       "tcgen05.fence::before_thread_sync;\nret;\n}\n");
  EXPECT_THAT(
      errorOf([&] { planFile(requestFor(ptx)); }),
      AllOf(HasSubstr("It is for sm_100"), HasSubstr("later.ptx, line 5; error   : Instruction 'tcgen05.fence'")));
}

}  // namespace
}  // namespace warpdial::testing
