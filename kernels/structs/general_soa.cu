// A struct of arrays, in a block and a grid of any shape.
#include "grid.cuh"

constexpr int USED = 1;

struct Particles {
  const float *x, *y, *z, *mass;
};

__global__ void structs(Particles particles, float* out, size_t n) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < n; i += blocksInGrid() * threadsInBlock()) {
    float sum = particles.x[i];
    if (USED >= 2) sum += particles.y[i];
    if (USED >= 3) sum += particles.z[i];
    if (USED >= 4) sum += particles.mass[i];
    out[i] = sum;
  }
}
