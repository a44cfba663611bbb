// Gives each float STEPS multiply-adds, in any block and grid.
#include "grid.cuh"

constexpr int STEPS = 16;

__global__ void intensity(const float4* in, float4* out, size_t quads,
                          float factor, float term) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < quads; i += blocksInGrid() * threadsInBlock()) {
    float4 v = in[i];
#pragma unroll 64
    for (int step = 0; step < STEPS; step++) {
      v.x = v.x * factor + term;
      v.y = v.y * factor + term;
      v.z = v.z * factor + term;
      v.w = v.w * factor + term;
    }
    out[i] = v;
  }
}
