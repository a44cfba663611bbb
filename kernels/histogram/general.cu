// Counts how many values fall into each bin, in any block and grid.
#include "grid.cuh"

constexpr bool SHARED = false;

// A value's bin: 0 for `skew` percent, else any one.
__device__ int binOf(unsigned v, int bins, int skew) {
  v *= 0x9E3779B1;
  if (v % 65536 * 100 / 65536 < skew) return 0;
  return (v >> 20) & (bins - 1);
}

__global__ void histogram(const unsigned* in, unsigned* counts,
                          size_t n, int bins, int skew) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
  const size_t first = blockInGrid() * threads + t;
  const size_t step = blocksInGrid() * threads;
  if constexpr (SHARED) {
    // The block counts into bins of its own.
    extern __shared__ unsigned own[];
    for (int b = t; b < bins; b += threads) own[b] = 0;
    __syncthreads();
#pragma unroll 1
    for (size_t i = first; i < n; i += step)
      atomicAdd(&own[binOf(in[i], bins, skew)], 1);
    __syncthreads();
    for (int b = t; b < bins; b += threads) {
      if (own[b] > 0) atomicAdd(&counts[b], own[b]);
    }
  } else {
#pragma unroll 1
    for (size_t i = first; i < n; i += step)
      atomicAdd(&counts[binOf(in[i], bins, skew)], 1);
  }
}
