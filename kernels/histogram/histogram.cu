// Counts values into bins. `skew` percent of them go to bin 0, and
// the rest spread evenly.
// Knob: SHARED, to count in each block first.
#include "grid.cuh"

__device__ unsigned binOf(unsigned value, unsigned bins,
                          unsigned skew) {
  value *= 0x9E3779B1u;
  return (value & 0xFFFF) * 100 >> 16 < skew ? 0
                                             : value >> 20 & (bins - 1);
}

__global__ void histogram(const unsigned* in, unsigned* counts,
                          size_t n, unsigned bins, unsigned skew) {
#if SHARED
  extern __shared__ unsigned own[];
  for (int b = threadInBlock(); b < bins; b += threadsInBlock()) {
    own[b] = 0;
  }
  __syncthreads();
  FOR_EACH_ITEM(i, n) atomicAdd(&own[binOf(in[i], bins, skew)], 1);
  __syncthreads();
  for (int b = threadInBlock(); b < bins; b += threadsInBlock()) {
    if (own[b] != 0) atomicAdd(&counts[b], own[b]);
  }
#else
  FOR_EACH_ITEM(i, n) atomicAdd(&counts[binOf(in[i], bins, skew)], 1);
#endif
}
