// Weighted sums with ITEMS outputs a thread, in any block and grid.
#include "grid.cuh"

constexpr int RADIUS = 3, ITEMS = 4;
constexpr bool READ_ONLY = false, TEXTURE = false;
constexpr bool CONSTANT_WEIGHTS = true;
__constant__ float constantWeights[2 * RADIUS + 1];

__device__ float weight(const float* weights, int k) {
  return CONSTANT_WEIGHTS ? constantWeights[k] : weights[k];
}

// Four outputs share their inputs in registers, 16 bytes a load.
constexpr int HALO = (RADIUS + 3) / 4 * 4;

__device__ float4 fourSums(const float4* in, const float* weights) {
  float4 near[HALO / 2 + 1];
#pragma unroll
  for (int q = 0; q <= HALO / 2; ++q)
    near[q] = READ_ONLY ? __ldg(in + q) : in[q];
  float sum[4] = {};
#pragma unroll
  for (int k = 0; k <= 2 * RADIUS; ++k) {
    const float* from = (float*)near + HALO - RADIUS + k;
    for (int e = 0; e < 4; ++e) sum[e] += weight(weights, k) * from[e];
  }
  return {sum[0], sum[1], sum[2], sum[3]};
}

// Past either end of the array, its last value repeats.
__device__ float at(const float* in, cudaTextureObject_t texture, int i,
                    int n) {
  i = min(max(i, 0), n - 1);
  if constexpr (TEXTURE) return tex1Dfetch<float>(texture, i);
  return READ_ONLY ? __ldg(in + i) : in[i];
}

__global__ void stencil(const float* in, cudaTextureObject_t texture,
                        const float* weights, float* out, int n) {
  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t item = blockInGrid() * threadsInBlock() + threadInBlock();
       item < (n + ITEMS - 1) / ITEMS;
       item += blocksInGrid() * threadsInBlock()) {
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
      for (int k = 0; k <= 2 * RADIUS; ++k)
        sum += weight(weights, k) * at(in, texture, i + k - RADIUS, n);
      out[i] = sum;
    }
  }
}
