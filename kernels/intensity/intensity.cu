// Loads each float, gives it STEPS multiply-adds, and stores it.
#include "grid.cuh"

__global__ void intensity(const float4* in, float4* out, size_t quads,
                          float factor, float term) {
  FOR_EACH_ITEM(i, quads) {
    // Four independent chains keep the pipeline full.
    float4 v = in[i];
#pragma unroll 64
    for (int step = 0; step < STEPS; ++step) {
      v.x = v.x * factor + term;
      v.y = v.y * factor + term;
      v.z = v.z * factor + term;
      v.w = v.w * factor + term;
    }
    out[i] = v;
  }
}
