#include <rapidcheck.h>

#include <set>

#include "engine/analysis/banks.h"
#include "engine/analysis/limits.h"
#include "engine/analysis/sectors.h"
#include "engine/platform/files.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Hardware, RulesReproduceEveryMeasuredAccess) {
  const std::string table = readFile(TEST_DATA "/h100-warp-accesses.csv", 1 << 20);
  const auto lines = split(trim(table), '\n');
  ASSERT_EQ(lines.size(), 1 + 1020U);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const auto fields = split(line, ',');
    const auto number = [&](size_t field) { return parseInteger(fields[field]).value(); };
    Request request;
    const auto offsets = split(fields[7], ' ');
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      request.addresses[lane] = parseInteger(offsets.at(lane)).value();
      if (offsets[lane] != "-1") request.lanes |= LaneMask{1} << lane;
    }
    const auto bytes = static_cast<unsigned>(number(2));
    if (fields[0] == "global") {
      EXPECT_EQ(analyseSectors(request, bytes).sectors, number(6)) << line;
      continue;
    }
    const BankUse use = analyseBanks(request, kOperationNames.find(fields[1]).value(), bytes);
    EXPECT_EQ(use.wavefronts, number(4)) << line;
    EXPECT_EQ(use.wavefronts - use.idealWavefronts, number(5)) << line;
  }
}

// Each row runs as a kernel, so that the tracer's part in the rule is held too.
TEST(Hardware, RulesReproduceTheOtherSpacesAndAtomics) {
  const std::map<std::string, std::string> statements{
      {"constant,load", "*out = table[i];"},
      {"texture,load", "*out = tex1Dfetch<unsigned>(texture, i);"},
      {"local,load", "volatile unsigned own[1100]; own[offsets[32]] = 1; *out = own[i];"},
      {"shared,atomic", "*out = atomicAdd(tile + i, threadIdx.x);"},
      {"shared,increment", "atomicAdd(tile + i, 1);"},
      {"global,atomic", "*out = atomicAdd(data + i, threadIdx.x);"}};
  const std::string table = readFile(TEST_DATA "/h100-other-accesses.csv", 1 << 20);
  for (const auto& [kind, statement] : statements) {
    std::string offsets;
    std::vector<uint64_t> expected;
    for (const std::string_view line : split(table, '\n')) {
      if (!line.starts_with(kind)) continue;
      expected.push_back(parseInteger(split(line, ',')[2]).value());
      for (const std::string_view offset : split(split(line, ',')[3], ' ')) offsets.append(offset).append(",");
    }
    ASSERT_EQ(expected.size(), 28U);
    const Plan plan = planSource(fmt::format(R"(
      __device__ int offsets[] = {{{}}};
      __constant__ unsigned table[4096];
      extern __shared__ unsigned tile[];
      __global__ void k(unsigned* out, unsigned* data, cudaTextureObject_t texture) {{
        const int i = offsets[threadIdx.x] >> 2;
        if (i >= 0) {{ {} }}
      }})",
                                             offsets, statement),
                                 {.arguments = {"out=u32[1]", "data=u32[4096]", "texture=texture(data)"},
                                  .block = {28 * 32},
                                  .sharedBytes = 16384});
    std::vector<uint64_t> costs(expected.size());
    for (const AccessSummary& access : traceAll(plan).accesses) {
      const bool isLoad = access.site.operation == Operation::Load;
      if (!kind.starts_with(kSpaceNames[access.site.space]) || access.site.operation == Operation::Store ||
          isLoad != kind.ends_with("load"))
        continue;
      for (const KeptRequest& kept : access.kept) costs[kept.request.warp] += kept.cost.actual;
    }
    EXPECT_EQ(costs, expected) << kind;
  }
}

TEST(Hardware, CountsAgreeWithPlainSetsOnAnyRequest) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 1);
  EXPECT_TRUE(rc::check([] {
    const unsigned bytes = *rc::gen::element(1U, 2U, 4U, 8U, 16U);
    Request request{.lanes = *rc::gen::resize(100, rc::gen::nonZero<LaneMask>()), .addresses = {}};
    for (uint64_t& address : request.addresses) address = bytes * *rc::gen::inRange<uint64_t>(0, 300);
    std::set<uint64_t> touched;
    std::set<uint64_t> sectors;
    forEachLane(request.lanes, [&](unsigned lane) {
      for (unsigned byte = 0; byte < bytes; ++byte) touched.insert(request.addresses[lane] + byte);
      sectors.insert(request.addresses[lane] / kSectorBytes);
    });
    RC_ASSERT(analyseSectors(request, bytes).usedBytes == touched.size());
    RC_ASSERT(analyseSectors(request, bytes).sectors == sectors.size());

    // Moving everything by whole accesses only renames the banks.
    const BankUse before = analyseBanks(request, Operation::Load, bytes);
    for (uint64_t& address : request.addresses) address += 48;
    RC_ASSERT(analyseBanks(request, Operation::Load, bytes).wavefronts == before.wavefronts);
    RC_ASSERT(before.wavefronts >= before.idealWavefronts);
  }));
}

/// Wavefronts and their ideal, for each request of a shared load of `type` at `index`.
std::pair<uint64_t, uint64_t> sharedLoad(const std::string& type, const std::string& index, Dim3 block = {32}) {
  const std::string source = "__global__ void k(" + type + "* out) { extern __shared__ " + type +
                             " s[]; const int x = threadIdx.x, y = threadIdx.y; out[x] = s[" + index + "]; }";
  const AccessSummary load =
      totalOf(traceAll(planSource(source, {.arguments = {"out=u8[512]"}, .block = block, .sharedBytes = 8192})),
              Space::Shared, Operation::Load);
  return {load.total.actual / load.requests, load.total.ideal / load.requests};
}

TEST(Questions, WhatDoesThisSharedLoadCost) {
  using Wavefronts = std::pair<uint64_t, uint64_t>;
  EXPECT_EQ(sharedLoad("float", "32 * x"), Wavefronts(32, 1));
  EXPECT_EQ(sharedLoad("float", "33 * x"), Wavefronts(1, 1));
  EXPECT_EQ(sharedLoad("float", "x + 17 * y", {16, 16}), Wavefronts(2, 1));
  EXPECT_EQ(sharedLoad("float4", "x"), Wavefronts(4, 4));
  EXPECT_EQ(sharedLoad("float4", "8 * x"), Wavefronts(32, 4));
  EXPECT_EQ(sharedLoad("float4", "0"), Wavefronts(2, 2));
}

TEST(Questions, AreBothLoadsOfANaiveMatmulIdeal) {
  const TraceReport report = traceAll(planSource(
      "__global__ void k(float* a, float* b, float* c, int k, int N) {\nc[threadIdx.y * 32 + threadIdx.x] = b[k * N + "
      "threadIdx.x] *\na[threadIdx.y * N + k]; }",
      {.arguments = {"a=f32[4096]", "b=f32[4096]", "c=f32[512]", "k=3", "N=64"}, .block = {32, 16}}));
  std::map<std::string, uint64_t> sectors;
  for (const AccessSummary& access : report.accesses) sectors[access.buffer] = access.total.actual / access.requests;
  EXPECT_EQ(sectors["b"], 4U);
  EXPECT_EQ(sectors["a"], 1U);
  EXPECT_THAT(report.findings, IsEmpty());
}

TEST(Questions, HowManyLanesOf100ThreadsAreIdle) {
  const Launch launch{.block = {100}};
  EXPECT_EQ(launch.warpsPerBlock(), 4U);
  EXPECT_EQ(launch.idleLanes(), 28U);
}

TEST(Occupancy, RoundsRegistersAsTheHardwareDoes) {
  Profile ampere = defaultProfile();
  ampere.architecture = 80;
  ampere.sharedBytesPerSm = 164 << 10;
  ampere.sharedBytesPerBlock = 163 << 10;
  const Occupancy occupancy = computeOccupancy(ampere, {.registers = 92}, {.block = {224}});
  EXPECT_EQ(occupancy.blocksPerSm, 2);
  EXPECT_EQ(occupancy.limitedBy, Limiter::Registers);
}

TEST(Occupancy, NamesTheFirstLimitThatBinds) {
  const auto limiter = [](KernelResources resources, uint32_t threads, uint64_t sharedBytes) {
    return kLimiterNames[computeOccupancy(defaultProfile(), resources, {.block = {threads}, .sharedBytes = sharedBytes})
                             .limitedBy];
  };
  EXPECT_EQ(limiter({32, 1}, 256, 0), "warps");
  EXPECT_EQ(limiter({16, 1}, 256, 100'000), "shared");
  EXPECT_EQ(limiter({16, 1}, 32, 0), "blocks");
  EXPECT_EQ(limiter({16, 16}, 32, 0), "barriers");
}

TEST(Limits, RegistersAreNamedWithWhatWouldFit) {
  CompiledKernel kernel = *planKernel("copy", {}).kernel;
  kernel.resources.registers = 156;
  EXPECT_THAT(errorOf([&] {
                checkKernel(kernel, {{}, {512}}, defaultProfile());
              }),
              AllOf(HasSubstr("registers"), HasSubstr("384 threads fit")));
  EXPECT_EQ(errorOf([&] { checkKernel(kernel, {{}, {256}}, defaultProfile()); }), "no error");
}

TEST(Limits, EachIsNamed) {
  const auto refusal = [](const char* id, const Strings& assignments) {
    return errorOf([&] { planKernel(id, assignments); });
  };
  EXPECT_THAT(refusal("transpose", {"block.y=33"}), HasSubstr("1024 threads"));
  EXPECT_THAT(refusal("copy", {"block.x=1", "block.z=65"}), HasSubstr("block z is 65, over the limit of 64"));
  EXPECT_THAT(refusal("copy", {"grid.y=65536"}), HasSubstr("65,535"));
  EXPECT_THAT(refusal("transpose", {"tile=128"}), HasSubstr("49,152 bytes of static shared memory"));
  EXPECT_THAT(refusal("copy", {"width=16", "items=16", "block.x=1024"}), HasSubstr("registers"));
  EXPECT_THAT(refusal("daxpy", {"n=1e10"}), HasSubstr("free memory"));
  EXPECT_THAT(refusal("stencil", {"n=1.5e9", "memory=texture"}), HasSubstr("texture"));
  EXPECT_THAT(errorOf([] { planSource("__global__ void k() {}", {.sharedBytes = 232449}); }), HasSubstr("232,448"));
  EXPECT_THAT(errorOf([] { planSource("__global__ void __launch_bounds__(16) k() {}", {}); }),
              HasSubstr("__launch_bounds__"));
}

TEST(Sampling, TakesTheEndsTheMiddleAndTheShownBlock) {
  EXPECT_THAT(sampleBlocks({3}, 0), ElementsAre(0, 1, 2));
  EXPECT_THAT(sampleBlocks({100}, 7), ElementsAre(0, 7, 50, 99));
  EXPECT_THAT(sampleBlocks({10, 10}, 0), ElementsAre(0, 9, 55, 90, 99));
}

}  // namespace
}  // namespace warpdial::testing
