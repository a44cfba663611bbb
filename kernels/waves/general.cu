// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
#include "grid.cuh"

__global__ void waves(unsigned* out, unsigned threads, int n) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t all = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < threads; i += all) {
    unsigned x = i + 1;
    for (int step = 0; step < n; ++step)
      x = (x ^ (x >> 7)) * 0x2545F491u;
    out[i] = x;
  }
}
