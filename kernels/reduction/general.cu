// Adds up an array by any of the five methods, in any block and grid.
#include "grid.cuh"

constexpr bool INTERLEAVED = false, STRIDED = true, SEQUENTIAL = false;
constexpr bool VECTOR = false;

extern __shared__ unsigned sums[];

// Thread 0 gets the sum of all the block's values.
__device__ unsigned sumOfBlock(unsigned value) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
  if constexpr (INTERLEAVED) {
    // The working threads lie ever further apart.
    sums[t] = value;
    __syncthreads();
    for (unsigned s = 1; s < threads; s *= 2) {
      if (t % (2 * s) == 0 && t + s < threads) sums[t] += sums[t + s];
      __syncthreads();
    }
  } else if constexpr (STRIDED) {
    // The first threads work, on words far apart.
    sums[t] = value;
    __syncthreads();
    for (unsigned s = 1; s < threads; s *= 2) {
      const unsigned at = 2 * s * t;
      if (at + s < threads) sums[at] += sums[at + s];
      __syncthreads();
    }
  } else if constexpr (SEQUENTIAL) {
    // The upper half folds onto the lower.
    sums[t] = value;
    __syncthreads();
    for (unsigned left = threads; left > 1; left = (left + 1) / 2) {
      if (t < left / 2) sums[t] += sums[t + (left + 1) / 2];
      __syncthreads();
    }
  } else {
    // In each warp, the upper lanes fold onto the lower.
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
  }
  return t == 0 ? sums[0] : 0;
}

__global__ void reduction(const unsigned* in, unsigned* total,
                          size_t n) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
  const size_t first = blockInGrid() * threads + t;
  const size_t step = blocksInGrid() * threads;
  unsigned sum = 0;
  if constexpr (VECTOR) {
    // Each thread has four 16-byte loads in flight.
    const uint4* quads = (const uint4*)in;
#pragma unroll 1
    for (size_t i = blockInGrid() * threads * 4 + t; i < n / 4;
         i += step * 4) {
      uint4 held[4] = {};
      for (unsigned k = 0; k < 4; ++k) {
        if (i + k * threads < n / 4) held[k] = quads[i + k * threads];
      }
      for (const uint4 q : held) sum += q.x + q.y + q.z + q.w;
    }
#pragma unroll 1
    for (size_t i = first; i < n % 4; i += step) sum += in[n - 1 - i];
  } else {
    // A grid too small for the data comes round again.
#pragma unroll 1
    for (size_t i = first; i < n; i += step) sum += in[i];
  }
  sum = sumOfBlock(sum);
  if (t == 0) atomicAdd(total, sum);
}
