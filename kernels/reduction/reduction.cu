// Adds up an array. Each block sums its share, and adds that to
// *total, which starts at 0.
// Knobs: INTERLEAVED, STRIDED, SEQUENTIAL or VECTOR; else shuffles.
#include "grid.cuh"

extern __shared__ unsigned sums[];

// Thread 0 gets the sum of all the block's values.
__device__ unsigned sumOfBlock(unsigned value) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
#if INTERLEAVED || STRIDED || SEQUENTIAL
  sums[t] = value;
  __syncthreads();
#endif

#if INTERLEAVED
  // The working threads lie ever further apart: warps diverge.
  for (unsigned s = 1; s < threads; s *= 2) {
    if (t % (2 * s) == 0 && t + s < threads) sums[t] += sums[t + s];
    __syncthreads();
  }
#elif STRIDED
  // The working threads are together, but their words are not.
  for (unsigned s = 1; s < threads; s *= 2) {
    const unsigned at = 2 * s * t;
    if (at + s < threads) sums[at] += sums[at + s];
    __syncthreads();
  }
#elif SEQUENTIAL
  // Both are together: the upper half folds onto the lower.
  for (unsigned left = threads; left > 1; left = (left + 1) / 2) {
    if (t < left / 2) sums[t] += sums[t + (left + 1) / 2];
    __syncthreads();
  }
#else
  // Lanes pass values between registers, with no barrier.
  const unsigned lanes = min(32u, threads - t / 32 * 32);
#pragma unroll
  for (unsigned s = 16; s > 0; s /= 2) {
    const unsigned other =
        __shfl_down_sync(~0u >> (32 - lanes), value, s);
    if (t % 32 + s < lanes) value += other;
  }
  if (t % 32 == 0) sums[t / 32] = value;
  __syncthreads();
  if (t == 0) {
#pragma unroll 1
    for (unsigned w = 1; w * 32 < threads; ++w) value += sums[w];
    sums[0] = value;
  }
  __syncthreads();
#endif
  return t == 0 ? sums[0] : 0;
}

__global__ void reduction(const unsigned* in, unsigned* total,
                          size_t n) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
  unsigned sum = 0;
#if VECTOR
  // Each thread first adds up many values on its own, with four
  // 16-byte loads in flight.
  const uint4* quads = (const uint4*)in;
#pragma unroll 1
  for (size_t i = blockInGrid() * threads * 4 + t; i < n / 4;
       i += blocksInGrid() * threads * 4) {
    uint4 held[4] = {};
    for (unsigned k = 0; k < 4; ++k) {
      if (i + k * threads < n / 4) held[k] = quads[i + k * threads];
    }
    for (const uint4 q : held) sum += q.x + q.y + q.z + q.w;
  }
  FOR_EACH_ITEM(i, n % 4) sum += in[n - 1 - i];
#else
  FOR_EACH_ITEM(i, n) sum += in[i];
#endif
  sum = sumOfBlock(sum);
  if (t == 0) atomicAdd(total, sum);
}
