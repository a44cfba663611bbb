// Programs with tensor maps and clusters. runtime_test.cpp compares their calls with an H100's.
#include "engine/experiment/tensor_map.h"
#include "tests/programs/exec.h"
#include "tests/programs/watched_process.h"

namespace warpdial::testing {
namespace {

/// It copies the second row of a 2-D tensor of ints, which has 32 in a row.
constexpr const char* kSecondRow = R"(
__global__ void secondRow(const void* map, int* row) {
  __shared__ alignas(128) int tile[32];
  __shared__ unsigned long long barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier), to = __cvta_generic_to_shared(tile);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
                 ::"r"(to), "l"(map), "r"(at), "r"(0), "r"(1) : "memory");
  }
  __syncthreads();
  for (unsigned done = 0; !done;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(at) : "memory");
  row[threadIdx.x] = tile[threadIdx.x];
}
)";

TEST(HopperProgram, IsBuiltForSm90aNamesItsMistakesAndKeepsItsMaps) {
  const TemporaryFolder folder;
  const std::string saved = folder / "run.warpdial";
  const Json run = exec(R"(#include <cuda.h>
#include <cstdio>
__global__ void secondRow(const void* map, int* row);
__global__ void __cluster_dims__(2) fences() { asm volatile("wgmma.fence.sync.aligned;"); }
int main() {
  int host[64] = {}, *data, *row;
  host[35] = 77;
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&row, 128);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyDefault);
  CUtensorMap map, *onDevice;
  cudaMalloc(&onDevice, sizeof map);
  const cuuint64_t extents[] = {32, 2}, strides[] = {128};
  const cuuint32_t box[] = {32, 1}, steps[] = {1, 1};
  for (auto swizzle : {CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_NONE})
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, extents, strides, box, steps, {}, swizzle, {}, {});
  cudaMemcpy(onDevice, &map, sizeof map, cudaMemcpyDefault);
  secondRow<<<1, 32>>>(onDevice, row);
  fences<<<4, 128>>>();
  fences<<<3, 128>>>();
  cudaMemcpy(host, row, 128, cudaMemcpyDefault);
  printf("%d", host[3]);
  CUresult (*load)(CUmodule*, const char*);
  cuGetProcAddress("cuModuleLoad", (void**)&load, 12000, 0, nullptr);
  printf(" found");
  load(nullptr, "");
})" + std::string(kSecondRow),
                        {"--save", saved});
  EXPECT_EQ(run["stdout"], "77 found") << run["errors"];
  EXPECT_THAT(run["findings"].dump(), AllOf(HasSubstr("cuTensorMapEncodeTiled failed with CUDA_ERROR_INVALID_VALUE"),
                                            HasSubstr("wider than its swizzle"), HasSubstr("multiple of cluster")));
  EXPECT_THAT(run.dump(), HasSubstr("on line 26 of main.cu: it needs cuModuleLoad"));
  ASSERT_EQ(run["launches"].size(), 2U);

  const auto traced = [&](const char* launch) {
    return warpdial({"trace", saved, "--launch", launch, "--all-blocks", "--json"}).json();
  };
  EXPECT_EQ(traced("0")["verdict"], "clean");
  EXPECT_EQ(traced("1")["launch"]["cluster"][0], 2);
}

TEST(HopperProgram, MayHaveItsWarpsMeetAtANamedBarrierFromTwoPlaces) {
  const auto verdictAt = [](int barrier) {
    PlayedProcess process;
    const uint32_t kernel = process.addKernel(R"(__global__ void meet(int* out, int barrier) {
      if (threadIdx.x < 32) asm volatile("bar.sync %0; // The producer." ::"r"(barrier) : "memory");
      else asm volatile("bar.sync %0; // The consumer." ::"r"(barrier) : "memory");
      out[threadIdx.x] = 0;
    })");
    process.launch(kernel, 64, packed(process.allocate(std::vector<int>(64)), barrier));
    return process.finish().launches.at(0)->verdict;
  };
  EXPECT_EQ(verdictAt(15), LaunchVerdict::Clean);
  EXPECT_EQ(verdictAt(0), LaunchVerdict::Errors);
}

TEST(HopperProgram, HasTheTensorBehindAMapCapturedOnAGpu) {
  PlayedProcess process({.keepsLaunches = true});
  std::vector<int> numbers(64);
  numbers[35] = 77;
  const TensorMapBytes map = encodeTensorMap({.address = process.allocate(numbers),
                                              .type = TensorMap::Type::I32,
                                              .rank = 2,
                                              .extents = {32, 2, 1, 1, 1},
                                              .strides = {128},
                                              .box = {32, 1, 1, 1, 1}});
  const uint64_t onDevice = process.allocate(std::vector{map});
  const uint64_t row = process.allocate(std::vector<int>(32));
  process.launch(process.addKernel(kSecondRow), 32, packed(onDevice, row), [&] { process.store(row + 12, 77); });
  const ProgramRun run = process.finish();
  EXPECT_EQ(run.launches.at(0)->verdict, LaunchVerdict::Clean) << run.launches.at(0)->whyUnchecked;
  EXPECT_THAT(run.notes, Each(Not(HasSubstr("differs"))));
  EXPECT_THAT(run.launches.at(0)->kept.value().experiment->buffers, SizeIs(3));
}

}  // namespace
}  // namespace warpdial::testing
