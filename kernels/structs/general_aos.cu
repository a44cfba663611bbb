// An array of structs, in a block and a grid of any shape.
#include "grid.cuh"

constexpr int USED = 1, ALIGNMENT = 4;

struct alignas(ALIGNMENT) Particle {
  float x, y, z, mass;
};

__global__ void structs(const Particle* particle, float* out,
                        size_t n) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < n; i += blocksInGrid() * threadsInBlock()) {
    Particle p = particle[i];
    float sum = p.x;
    if (USED >= 2) sum += p.y;
    if (USED >= 3) sum += p.z;
    if (USED >= 4) sum += p.mass;
    out[i] = sum;
  }
}
