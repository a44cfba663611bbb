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
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += threads)
    atomicAdd(&counts[binOf(in[i], bins, skew)], 1);
}
