// The kernels of `warpdial calibrate`. Each saturates one part of the GPU, or waits on it.
#define PROBE(name) extern "C" __global__ void name(unsigned* data, unsigned mask, int steps)

__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x9E3779B1u;
  return (x ^ x >> 15) * 0x85EBCA77u >> 4;
}

/// The compiler must think that the value may be needed.
__device__ void keep(unsigned* data, unsigned value) {
  if (value == 0x12345678u) data[0] = value;
}

PROBE(idle) {}

PROBE(stream) {
  uint4* quads = reinterpret_cast<uint4*>(data);
  quads[(mask + 1) / 8 + thread()] = quads[thread()];
}

PROBE(reread) {
  unsigned sum = 0;
#pragma unroll 8
  for (int i = 0; i < steps; ++i) {
    const uint4 quad = __ldcg(reinterpret_cast<uint4*>(data) + ((thread() + i * 40960) & mask / 4));
    sum += quad.x ^ quad.y ^ quad.z ^ quad.w;
  }
  keep(data, sum);
}

PROBE(gather) {
  unsigned sum = 0;
#pragma unroll 8
  for (int i = 0; i < steps; ++i) sum += __ldcg(data + (scramble(thread() * steps + i) & mask));
  keep(data, sum);
}

PROBE(scatter) {
  for (int i = 0; i < steps; ++i) data[scramble(thread() * steps + i) & mask] = i;
}

/// The value differs from lane to lane, so that the compiler cannot sum a warp's into one.
PROBE(accumulate) {
  for (int i = 0; i < steps; ++i) atomicAdd(data + (scramble(thread() * steps + i) & mask), thread());
}

PROBE(chase) {
  unsigned at = 1;
  for (int i = 0; i < steps; ++i) at = at * 1664525u + 1013904223u + (__ldcg(data + (at >> 6 & mask)) & 1);
  keep(data, at);
}

template <typename Number>
__device__ void multiplyAndAdd(unsigned* data, int steps) {
  Number sums[8];
  for (int j = 0; j < 8; ++j) sums[j] = threadIdx.x + j;
#pragma unroll 16
  for (int i = 0; i < steps / 8; ++i)
    for (Number& sum : sums) sum = sum * Number(0.5) + Number(steps);
  for (int j = 1; j < 8; ++j) sums[0] += sums[j];
  keep(data, sums[0]);
}

PROBE(singles) { multiplyAndAdd<float>(data, steps); }
PROBE(doubles) { multiplyAndAdd<double>(data, steps); }

// A step of `matrices` is 32 multiply-adds for each lane. Before Volta there are no tensor cores, and no such probe.
#if __CUDA_ARCH__ >= 800
/// Hopper needs this, the largest shape, to reach the rate of its `mma`. One product is two steps.
PROBE(matrices) {
  float sums[8][4] = {};
  for (int i = 0; i < steps / 16; ++i)
    for (auto& sum : sums)
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "r"(mask), "r"(mask + 1), "r"(mask + 2), "r"(mask + 3), "r"(mask + unsigned(&sum - sums)), "r"(mask + 4));
  for (auto& sum : sums) keep(data, sum[0] + sum[1] + sum[2] + sum[3]);
}
#elif __CUDA_ARCH__ >= 750
PROBE(matrices) {
  float sums[8][4] = {};
  for (int i = 0; i < steps / 8; ++i)
    for (auto& sum : sums)
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                   : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                   : "r"(mask + unsigned(&sum - sums)));
  for (auto& sum : sums) keep(data, sum[0] + sum[1] + sum[2] + sum[3]);
}
#elif __CUDA_ARCH__ >= 700
/// Volta has only this shape, in which a warp makes four products at once.
PROBE(matrices) {
  float sums[8][8] = {};
  for (int i = 0; i < steps / 8; ++i)
    for (auto& sum : sums)
      asm volatile(
          "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%8}, {%8,%8}, "
          "{%0,%1,%2,%3,%4,%5,%6,%7};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3]), "+f"(sum[4]), "+f"(sum[5]), "+f"(sum[6]),
            "+f"(sum[7])
          : "r"(mask + unsigned(&sum - sums)));
  for (auto& sum : sums) keep(data, sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7]);
}
#endif

#if __CUDA_ARCH__ >= 900
__device__ unsigned inShared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

/// One small bulk copy after another.
PROBE(fetch) {
  __shared__ alignas(16) unsigned long long landing[2], barrier;
  const unsigned at = inShared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
  for (int i = 0; i < steps; ++i) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;\n"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];" ::"r"(
            inShared(landing)),
        "l"(data + (i * 64 & mask)), "r"(at)
        : "memory");
    unsigned landed = 0;
#pragma unroll 1
    for (int tries = 0; !landed && tries < 100000; ++tries)
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(landed)
                   : "r"(at), "r"(i & 1)
                   : "memory");
    if (!landed) __trap();
  }
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define SUMS_8(name) name "0," name "1," name "2," name "3," name "4," name "5," name "6," name "7"
#define SUMS_32(name) SUMS_8(name "a") "," SUMS_8(name "b") "," SUMS_8(name "c") "," SUMS_8(name "d")
#define PRODUCT(a, b, adds)                                                                                           \
  "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" SUMS_32("w") "," SUMS_32("x") "," SUMS_32("y") "," SUMS_32( \
      "z") "}, " a ", " b ", " adds ", 1, 1, 0, 0;\n"
#define DECLARE(name) ".reg .f32 " name "a<8>, " name "b<8>, " name "c<8>, " name "d<8>;\n"

/// A step is 8,192 multiply-adds for each thread: four products of 64 x 16 by 16 x 256. `bits` of each pair of halves
/// are random.
__device__ void multiplyTiles(unsigned* data, int steps, unsigned bits) {
  constexpr int kWordsOfB = 256 * 32, kWordsOfA = 64 * 32;
  __shared__ alignas(1024) unsigned tiles[kWordsOfB + kWordsOfA];
  for (int i = threadIdx.x; i < kWordsOfB + kWordsOfA; i += blockDim.x)
    tiles[i] = (scramble(i + 1) * 0x9E3779B1u & 0x87FF87FFu | 0x38003800u) & bits;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  // Rows of 128 bytes, swizzled.
  const unsigned long long b = (inShared(tiles) & 0x3FFFF) / 16 | 64ULL << 32 | 1ULL << 62, a = b + kWordsOfB / 4;
  unsigned sum;
  // clang-format off
  asm volatile(
      "{ .reg .pred more; .reg .s32 done;\n" DECLARE("w") DECLARE("x") DECLARE("y") DECLARE("z")
      "mov.s32 done, 0; setp.ne.s32 more, done, 0;\n"
      "again: wgmma.fence.sync.aligned;\n"
      PRODUCT("%2", "%3", "more") PRODUCT("%4", "%5", "1") PRODUCT("%6", "%7", "1") PRODUCT("%8", "%9", "1")
      "wgmma.commit_group.sync.aligned;\n"
      "wgmma.wait_group.sync.aligned 0;\n"
      "add.s32 done, done, 1; setp.lt.s32 more, done, %1; @more bra.uni again;\n"
      "mov.b32 %0, wa0; }"
      : "=r"(sum)
      : "r"(steps), "l"(a), "l"(b), "l"(a + 2), "l"(b + 2), "l"(a + 4), "l"(b + 4), "l"(a + 6), "l"(b + 6)
      : "memory");
  // clang-format on
  keep(data, sum);
}

PROBE(tilesOfZeros) { multiplyTiles(data, steps, 0); }
PROBE(randomTiles) { multiplyTiles(data, steps, ~0u); }
#endif
