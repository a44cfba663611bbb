// Counts how many values fall into each bin.

// A value's bin: 0 for `skew` percent, else any one.
__device__ int binOf(unsigned v, int bins, int skew) {
  v *= 0x9E3779B1;
  if (v % 65536 * 100 / 65536 < skew) return 0;
  return (v >> 20) & (bins - 1);
}

__global__ void histogram(const unsigned* in,
                          unsigned* counts, int n,
                          int bins, int skew) {
  // The block counts into bins of its own.
  extern __shared__ unsigned own[];
  for (int b = threadIdx.x; b < bins; b += blockDim.x)
    own[b] = 0;
  __syncthreads();

  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += threads)
    atomicAdd(&own[binOf(in[i], bins, skew)], 1);
  __syncthreads();

  for (int b = threadIdx.x; b < bins; b += blockDim.x)
    if (own[b] > 0) atomicAdd(&counts[b], own[b]);
}
