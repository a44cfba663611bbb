// c = a + b, in a block and a grid of any shape.
#include "grid.cuh"

__global__ void add(const float* a, const float* b,
                    float* c, size_t n) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t threads = blocksInGrid() * threadsInBlock();
  for (; i < n; i += threads)
    c[i] = a[i] + b[i];
}
