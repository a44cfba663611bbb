// Weighted sums through a tile with a halo, in any block and grid.
#include "grid.cuh"

constexpr int RADIUS = 3;
constexpr bool BARRIER = true, CONSTANT_WEIGHTS = true;
__constant__ float constantWeights[2 * RADIUS + 1];

__device__ float weight(const float* weights, int k) {
  return CONSTANT_WEIGHTS ? constantWeights[k] : weights[k];
}

__global__ void stencil(const float* in, const float* weights,
                        float* out, int n) {
  extern __shared__ float tile[];
  const int thread = threadInBlock(), threads = threadsInBlock();

  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t start = blockInGrid() * threads; start < n;
       start += blocksInGrid() * threads) {
    // The block's inputs, and a halo on each side.
#pragma unroll 1
    for (int t = thread; t < threads + 2 * RADIUS; t += threads)
      tile[t] = in[min(max(int(start) + t - RADIUS, 0), n - 1)];
    if constexpr (BARRIER) __syncthreads();
    if (start + thread < n) {
      float sum = 0;
#pragma unroll
      for (int k = 0; k <= 2 * RADIUS; ++k)
        sum += weight(weights, k) * tile[thread + k];
      out[start + thread] = sum;
    }
    __syncthreads();  // before the next round overwrites the tile
  }
}
