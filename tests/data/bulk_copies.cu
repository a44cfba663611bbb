// Kernels that use the copy engine. Every wait is bounded, as they also run on a GPU.
#include <cuda.h>

__device__ unsigned inShared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void setUp(unsigned long long& barrier, int count) {
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(inShared(&barrier)), "r"(count) : "memory");
  asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
  __syncthreads();
}

__device__ void expect(unsigned long long& barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(inShared(&barrier)), "r"(bytes) : "memory");
}

__device__ int hasEnded(unsigned long long& barrier, int parity) {
  int ended;
  asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2, 1000; selp.u32 %0, 1, 0, p;}"
               : "=r"(ended)
               : "r"(inShared(&barrier)), "r"(parity)
               : "memory");
  return ended;
}

__device__ void waitFor(unsigned long long& barrier) {
  for (int tries = 0; !hasEnded(barrier, 0); ++tries) {
    if (tries == 20000) __trap();
  }
}

__device__ void publish() {
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

__device__ void finishStores() { asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory"); }

__device__ void syncCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// Loads a box of 1,024 bytes, and writes it out as it lies in shared memory.
__device__ void showBox(const CUtensorMap* map, int x, int y, float* out) {
  __shared__ alignas(1024) float tile[256];
  __shared__ unsigned long long barrier;
  setUp(barrier, 1);
  if (threadIdx.x == 0) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(map));
    asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {0, 0}];" ::"l"(map));
    expect(barrier, sizeof tile);
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
        " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(inShared(tile)),
        "l"(map), "r"(x), "r"(y), "r"(inShared(&barrier)), "l"(0x1000000000000000)
        : "memory");
  }
  waitFor(barrier);
  for (int i = threadIdx.x; i < 256; i += blockDim.x) out[i] = tile[i];
}

struct Job {
  int x;
  CUtensorMap map;
  int y;
};
__constant__ CUtensorMap constantMap;

__global__ void byValue(const __grid_constant__ CUtensorMap map, int x, int y, float* out) { showBox(&map, x, y, out); }
__global__ void byPointer(const CUtensorMap* map, int x, int y, float* out) { showBox(map, x, y, out); }
__global__ void inStruct(const __grid_constant__ Job job, float* out) { showBox(&job.map, job.x, job.y, out); }
__global__ void inConstant(int x, int y, float* out) { showBox(&constantMap, x, y, out); }
__global__ void onStack(CUtensorMap map, int x, int y, float* out) { showBox(&map, x, y, out); }

#define REPLACE(field, operands) \
  asm volatile("tensormap.replace.tile." field " [%0], " operands ";" ::"r"(inShared(&draft)), "l"(a) : "memory")

// The map of a[12][40] with a box of 32 by 8, from zeros.
__global__ void fromZeros(const float* a, CUtensorMap* room, int x, int y, float* out) {
  __shared__ CUtensorMap draft;
  reinterpret_cast<int*>(&draft)[threadIdx.x] = 0;
  __syncwarp();
  if (threadIdx.x == 0) {
    REPLACE("global_address.shared::cta.b1024.b64", "%1");
    REPLACE("rank.shared::cta.b1024.b32", "1");
    REPLACE("box_dim.shared::cta.b1024.b32", "0, 32");
    REPLACE("box_dim.shared::cta.b1024.b32", "1, 8");
    REPLACE("global_dim.shared::cta.b1024.b32", "0, 40");
    REPLACE("global_dim.shared::cta.b1024.b32", "1, 12");
    REPLACE("global_stride.shared::cta.b1024.b64", "0, 160");
    REPLACE("element_stride.shared::cta.b1024.b32", "0, 1");
    REPLACE("element_stride.shared::cta.b1024.b32", "1, 1");
    REPLACE("elemtype.shared::cta.b1024.b32", "7");
    REPLACE("interleave_layout.shared::cta.b1024.b32", "0");
    REPLACE("swizzle_mode.shared::cta.b1024.b32", "3");
    REPLACE("fill_mode.shared::cta.b1024.b32", "0");
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(
          room),
      "r"(inShared(&draft))
      : "memory");
  asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(room) : "memory");
  showBox(room, x, y, out);
}

// Each block stores a box of 32 by 8 that holds its number plus 1.
__global__ void storeBoxes(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) float tile[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) tile[i] = blockIdx.x + 1;
  publish();
  if (threadIdx.x != 0) return;
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];" ::"l"(&map),
               "r"(8 * blockIdx.x), "r"(inShared(tile))
               : "memory");
  finishStores();
}

// out += in, by way of shared memory.
__global__ void addBytes(const float* in, float* out, int from, int to, int bytes) {
  __shared__ alignas(16) float stage[64];
  __shared__ unsigned long long barrier;
  setUp(barrier, 1);
  if (threadIdx.x != 0) return;
  expect(barrier, bytes);
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   inShared(stage + to)),
               "l"(in + from), "r"(bytes), "r"(inShared(&barrier))
               : "memory");
  waitFor(barrier);
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], 128;" ::"l"(out),
               "r"(inShared(stage))
               : "memory");
  finishStores();
}

// Block 0 multicasts the input. Block 1 then adds its copy to block 0's.
__global__ void __cluster_dims__(2, 1, 1) shareInCluster(const int* in, int* out) {
  __shared__ alignas(16) int stage[32];
  __shared__ unsigned long long loaded, added;
  setUp(loaded, 1);
  setUp(added, 1);
  if (threadIdx.x == 0) expect(loaded, 128);
  if (threadIdx.x == 0 && blockIdx.x == 0) expect(added, 128);
  syncCluster();
  if (threadIdx.x == 0 && blockIdx.x == 0) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 128, [%2], "
        "%3;" ::"r"(inShared(stage)),
        "l"(in), "r"(inShared(&loaded)), "h"(short(3))
        : "memory");
  }
  waitFor(loaded);
  syncCluster();
  if (threadIdx.x == 0 && blockIdx.x == 1) {
    asm volatile(
        "{.reg .b32 to, done; mapa.shared::cluster.u32 to, %0, 0; mapa.shared::cluster.u32 done, %1, 0;"
        "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.s32 [to], [%0], 128, "
        "[done];}" ::"r"(inShared(stage)),
        "r"(inShared(&added))
        : "memory");
  }
  if (blockIdx.x == 0) waitFor(added);
  out[32 * blockIdx.x + threadIdx.x] = stage[threadIdx.x];
  syncCluster();
}

#define STEP(instruction)                                         \
  asm volatile(instruction ::"r"(inShared(&barrier)) : "memory"); \
  *out++ = hasEnded(barrier, 0)

// One thread takes a barrier through two phases, and notes after each step whether the first is the latest to end.
__global__ void countBytes(int* out) {
  __shared__ unsigned long long barrier;
  setUp(barrier, 7);
  asm volatile(
      "{.reg .b64 state; mbarrier.arrive_drop.noComplete.shared.b64 state, [%1], 2; mbarrier.pending_count.b64 %0, "
      "state;}"
      : "=r"(*out++)
      : "r"(inShared(&barrier))
      : "memory");
  STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 48;");
  STEP("mbarrier.arrive.shared.b64 _, [%0], 4;");
  STEP("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], 16;");
  STEP("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;");
  STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 32;");
  STEP("mbarrier.arrive.shared.b64 _, [%0], 5;");
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(inShared(&barrier)) : "memory");
}
