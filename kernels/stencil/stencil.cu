// Each output is a weighted sum of the inputs within RADIUS of it.
// Past either end of the array, the end's value repeats.
// Knobs: RADIUS; SHARED (with BARRIER), READ_ONLY or TEXTURE;
// CONSTANT_WEIGHTS; ITEMS, the outputs of a thread.
#include "grid.cuh"

__constant__ float constantWeights[2 * RADIUS + 1];

__device__ float fetch(const float* in, cudaTextureObject_t texture,
                       int i, int n) {
  i = min(max(i, 0), n - 1);
#if TEXTURE
  return tex1Dfetch<float>(texture, i);
#elif READ_ONLY
  return __ldg(in + i);
#else
  return in[i];
#endif
}

__device__ float weight(const float* weights, int k) {
  return CONSTANT_WEIGHTS ? constantWeights[k] : weights[k];
}

#if SHARED
__global__ void stencil(const float* in, cudaTextureObject_t texture,
                        const float* weights, float* out, int n) {
  // The block's inputs, with a halo of RADIUS on each side.
  extern __shared__ float tile[];
  const int thread = threadInBlock(), threads = threadsInBlock();

  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t start = blockInGrid() * threads; start < n;
       start += blocksInGrid() * threads) {
#pragma unroll 1
    for (int t = thread; t < threads + 2 * RADIUS; t += threads) {
      tile[t] = fetch(in, texture, int(start) + t - RADIUS, n);
    }
    if (BARRIER) __syncthreads();
    if (start + thread < n) {
      float sum = 0;
#pragma unroll
      for (int k = 0; k <= 2 * RADIUS; ++k) {
        sum += weight(weights, k) * tile[thread + k];
      }
      out[start + thread] = sum;
    }
    __syncthreads();  // before the next round overwrites the tile
  }
}

#else
// Four outputs share their inputs in registers, 16 bytes a load.
constexpr int HALO = (RADIUS + 3) / 4 * 4;

__device__ float4 fourSums(const float4* in, const float* weights) {
  float4 near[HALO / 2 + 1];
#pragma unroll
  for (int q = 0; q <= HALO / 2; ++q) {
    near[q] = READ_ONLY ? __ldg(in + q) : in[q];
  }
  float sum[4] = {};
#pragma unroll
  for (int k = 0; k <= 2 * RADIUS; ++k) {
    const float* from = (float*)near + HALO - RADIUS + k;
    for (int e = 0; e < 4; ++e) sum[e] += weight(weights, k) * from[e];
  }
  return {sum[0], sum[1], sum[2], sum[3]};
}

__global__ void stencil(const float* in, cudaTextureObject_t texture,
                        const float* weights, float* out, int n) {
  FOR_EACH_ITEM(item, (n + ITEMS - 1) / ITEMS) {
    const int first = int(item) * ITEMS;
    if (ITEMS == 4 && first >= HALO && first + 4 + HALO <= n) {
      const float4* from = (const float4*)(in + first - HALO);
      ((float4*)out)[item] = fourSums(from, weights);
      continue;
    }
#pragma unroll 1
    for (int i = first; i < min(first + ITEMS, n); ++i) {
      float sum = 0;
#pragma unroll
      for (int k = 0; k <= 2 * RADIUS; ++k) {
        sum +=
            weight(weights, k) * fetch(in, texture, i + k - RADIUS, n);
      }
      out[i] = sum;
    }
  }
}
#endif
