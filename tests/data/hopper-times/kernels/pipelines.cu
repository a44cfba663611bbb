// Kernels with mbarriers, bulk copies, wgmma, named barriers and clusters, whose times the model is judged by.
constexpr int N = 256;  // The side of the matrices. The other kernels have N * N elements.
constexpr int K = 256;  // The length of a product's sums.
constexpr int STAGES = 3;
constexpr int GROUPS = 2;   // Warpgroups that multiply.
constexpr int CLUSTER = 2;  // Blocks.
constexpr int CHUNK = 4096;

using Barrier = unsigned long long;

__device__ unsigned inShared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void init(Barrier& barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(inShared(&barrier)), "r"(arrivals) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
}

__device__ void expect(Barrier& barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(inShared(&barrier)), "r"(bytes) : "memory");
}

__device__ unsigned inBlock(const void* pointer, int rank) {
  unsigned there;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(there) : "r"(inShared(pointer)), "r"(rank));
  return there;
}

__device__ void wait(Barrier& barrier, int phase) {
  unsigned done = 0;
#pragma unroll 1
  for (int tries = 0; !done; ++tries) {
    if (tries == 1 << 24) __trap();
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(inShared(&barrier)), "r"(phase & 1)
                 : "memory");
  }
}

__device__ void fetch(void* to, const void* from, int bytes, Barrier& landed) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(inShared(to)),
      "l"(from), "r"(bytes), "r"(inShared(&landed))
      : "memory");
}

__device__ void fetchForAll(void* to, const void* from, int bytes, Barrier& landed, int blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], "
      "%4;" ::"r"(inShared(to)),
      "l"(from), "r"(bytes), "r"(inShared(&landed)), "h"(static_cast<unsigned short>((1 << blocks) - 1))
      : "memory");
}

__device__ void syncCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

extern __shared__ __align__(1024) float4 dynamic[];

/// Each block stays, and sums chunk after chunk.
__global__ void bulkSum(const float4* in, float* sums, int chunks) {
  __shared__ Barrier landed[STAGES];
  constexpr int kQuads = CHUNK / 4;
  const auto start = [&](int turn) {
    const int chunk = blockIdx.x + turn * gridDim.x;
    if (threadIdx.x != 0 || chunk >= chunks) return;
    expect(landed[turn % STAGES], 4 * CHUNK);
    fetch(dynamic + turn % STAGES * kQuads, in + size_t(chunk) * kQuads, 4 * CHUNK, landed[turn % STAGES]);
  };
  if (threadIdx.x < STAGES) init(landed[threadIdx.x], 1);
  __syncthreads();
  for (int turn = 0; turn < STAGES; ++turn) start(turn);
  float sum = 0;
  for (int turn = 0; blockIdx.x + turn * gridDim.x < chunks; ++turn) {
    wait(landed[turn % STAGES], turn / STAGES);
    for (int i = threadIdx.x; i < kQuads; i += 256) {
      const float4 quad = dynamic[turn % STAGES * kQuads + i];
      sum += quad.x + quad.y + quad.z + quad.w;
    }
    __syncthreads();
    start(turn + STAGES);
  }
  sums[blockIdx.x * 256 + threadIdx.x] = sum;
}

/// A block has one chunk, which it fetches, doubles and sends back.
__global__ void bulkDouble(const float4* in, float4* out) {
  __shared__ Barrier landed;
  constexpr int kQuads = CHUNK / 4;
  if (threadIdx.x == 0) {
    init(landed, 1);
    expect(landed, 4 * CHUNK);
    fetch(dynamic, in + size_t(blockIdx.x) * kQuads, 4 * CHUNK, landed);
  }
  __syncthreads();
  wait(landed, 0);
  for (int i = threadIdx.x; i < kQuads; i += 128) {
    const float4 quad = dynamic[i];
    dynamic[i] = {2 * quad.x, 2 * quad.y, 2 * quad.z, 2 * quad.w};
  }
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out + size_t(blockIdx.x) * kQuads),
               "r"(inShared(dynamic)), "r"(4 * CHUNK)
               : "memory");
  asm volatile("cp.async.bulk.commit_group;");
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// clang-format off
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64 SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)
#define TEN(n) "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7, %" #n "8, %" #n "9, "

/// 64 x 64 of A by 64 x 128 of B.
__device__ void multiply(float (&sums)[64], const void* a, const void* b) {
  const auto describe = [](const void* tile) { return (inShared(tile) & 0x3FFFF) / 16 | 64ULL << 32 | 1ULL << 62; };
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int k = 0; k < 4; ++k)
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)
                 "%60, %61, %62, %63}, %64, %65, 1, 1, 1, 0, 0;"
                 : SUMS_64 : "l"(describe(a) + 2 * k), "l"(describe(b) + 2 * k));
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64 :: "memory");
}
// clang-format on

/// A and B are kept tile by tile, swizzled, and so is C. The last warp loads. The blocks of a cluster share B.
template <int BLOCKS>
__device__ void multiplyTiles(const float4* a, const float4* b, float4* c) {
  constexpr int kOfA = 512 * GROUPS, kOfB = 1024, kSteps = K / 64;
  __shared__ Barrier full[STAGES], empty[STAGES];
  if (threadIdx.x < STAGES) {
    init(full[threadIdx.x], 1);
    init(empty[threadIdx.x], GROUPS * BLOCKS);
  }
  BLOCKS > 1 ? syncCluster() : __syncthreads();
  const int group = __shfl_sync(~0u, threadIdx.x / 128, 0);
  if (group < GROUPS) {
    float sums[64] = {};
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      const float4* stage = dynamic + step % STAGES * (kOfA + kOfB);
      wait(full[step % STAGES], step / STAGES);
      multiply(sums, stage + 512 * group, stage + kOfA);
      if (threadIdx.x % 128 < BLOCKS)
        asm volatile(
            "mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(inBlock(&empty[step % STAGES], threadIdx.x % 128))
            : "memory");
    }
    float4* tile = c + size_t(blockIdx.y * gridDim.x + blockIdx.x) * 2048 * GROUPS + threadIdx.x;
#pragma unroll
    for (int i = 0; i < 16; ++i)
      tile[i * 128 * GROUPS] = {sums[4 * i], sums[4 * i + 1], sums[4 * i + 2], sums[4 * i + 3]};
  } else if (threadIdx.x % 32 == 0) {
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      float4* stage = dynamic + step % STAGES * (kOfA + kOfB);
      Barrier& landed = full[step % STAGES];
      wait(empty[step % STAGES], step / STAGES - 1);
      expect(landed, 16 * (kOfA + kOfB));
      fetch(stage, a + size_t(blockIdx.x * kSteps + step) * kOfA, 16 * kOfA, landed);
      const int part = blockIdx.x % BLOCKS * (kOfB / BLOCKS);
      const float4* from = b + size_t(blockIdx.y * kSteps + step) * kOfB + part;
      if (BLOCKS == 1) fetch(stage + kOfA, from, 16 * kOfB, landed);
      if (BLOCKS > 1) fetchForAll(stage + kOfA + part, from, 16 * kOfB / BLOCKS, landed, BLOCKS);
    }
  }
  __syncwarp();
  if (BLOCKS > 1) syncCluster();
}

__global__ void product(const float4* a, const float4* b, float4* c) { multiplyTiles<1>(a, b, c); }

__global__ void __cluster_dims__(CLUSTER) sharedProduct(const float4* a, const float4* b, float4* c) {
  multiplyTiles<CLUSTER>(a, b, c);
}

/// Four warps load, and four others compute, with two buffers between them.
__global__ void handOver(const float* in, float* out) {
  __shared__ float buffers[2][1024];
  const int thread = threadIdx.x % 128;
  float sum = 0;
#pragma unroll 2
  for (int turn = 0; turn < 16; ++turn) {
    const int side = turn % 2;
    if (threadIdx.x < 128) {
      if (turn >= 2) asm volatile("bar.sync %0, 256;" ::"r"(3 + side) : "memory");
      for (int i = 0; i < 8; ++i)
        buffers[side][128 * i + thread] = in[(blockIdx.x * 16 + turn) * 1024 + 128 * i + thread];
      asm volatile("bar.arrive %0, 256;" ::"r"(1 + side) : "memory");
    } else {
      asm volatile("bar.sync %0, 256;" ::"r"(1 + side) : "memory");
      for (int i = 0; i < K / 4; ++i) sum += __sinf(buffers[side][(128 * i + thread + i / 8) % 1024]);
      if (turn < 14) asm volatile("bar.arrive %0, 256;" ::"r"(3 + side) : "memory");
    }
  }
  if (threadIdx.x >= 128) out[blockIdx.x * 128 + thread] = sum;
}

/// The bins are spread over the cluster's shared memory.
__global__ void __cluster_dims__(CLUSTER) spreadHistogram(const unsigned* in, unsigned* counts) {
  __shared__ unsigned bins[4096];
  for (int i = threadIdx.x; i < 4096; i += 256) bins[i] = 0;
  syncCluster();
  for (int i = 0; i < 64; ++i) {
    const unsigned at = (blockIdx.x * 64 + i) * 256 + threadIdx.x;
    const unsigned bin = (in[at] + at) * 0x9E3779B1u >> 12;
    asm volatile("red.shared::cluster.add.u32 [%0], 1;" ::"r"(inBlock(&bins[bin % 4096], bin / 4096 % CLUSTER))
                 : "memory");
  }
  syncCluster();
  for (int i = threadIdx.x; i < 4096; i += 256) counts[blockIdx.x * 4096 + i] = bins[i];
}

/// Each block adds its neighbour's chunk to its own.
__global__ void __cluster_dims__(CLUSTER) addNeighbour(const float* in, float* out) {
  __shared__ float chunk[CHUNK];
  for (int i = threadIdx.x; i < CHUNK; i += 256) chunk[i] = in[blockIdx.x * CHUNK + i];
  syncCluster();
  for (int i = threadIdx.x; i < CHUNK; i += 256) {
    float other;
    asm volatile("ld.shared::cluster.f32 %0, [%1];"
                 : "=f"(other)
                 : "r"(inBlock(&chunk[i], (blockIdx.x + 1) % CLUSTER)));
    out[blockIdx.x * CHUNK + i] = chunk[i] + other;
  }
  syncCluster();
}

void launch(float4* v, float* f, unsigned* u) {
  const int ofProduct = STAGES * (8192 * GROUPS + 16384);
  const int ofSum = STAGES * CHUNK * 4;
  cudaFuncSetAttribute(bulkSum, cudaFuncAttributeMaxDynamicSharedMemorySize, ofSum);
  cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, ofProduct);
  cudaFuncSetAttribute(sharedProduct, cudaFuncAttributeMaxDynamicSharedMemorySize, ofProduct);
  bulkSum<<<132, 256, ofSum>>>(v, f, N * N / CHUNK);
  bulkDouble<<<N * N / CHUNK, 128, CHUNK * 4>>>(v, v);
  product<<<dim3(N / 64 / GROUPS, N / 128), 128 * GROUPS + 32, ofProduct>>>(v, v, v);
  sharedProduct<<<dim3(N / 64 / GROUPS, N / 128), 128 * GROUPS + 32, ofProduct>>>(v, v, v);
  handOver<<<N * N / 16384, 256>>>(f, f);
  spreadHistogram<<<N * N / 16384, 256>>>(u, u);
  addNeighbour<<<N * N / CHUNK, 256>>>(f, f);
}
