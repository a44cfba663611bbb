// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
#include "grid.cuh"

__global__ void cache(const uint4* in, unsigned* out, unsigned n,
                      unsigned rows) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t all = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < n; i += all) {
    unsigned warp = i / 32, lane = i % 32;

    // The lanes of a warp draw the same numbers.
    unsigned random = warp * 0x9E3779B1u;
    random = (random ^ (random >> 15)) * 0x85EBCA6Bu;

    unsigned sum = 0;
#pragma unroll 8
    for (int k = 0; k < 32; ++k) {
      random = random * 1664525 + 1013904223;
      unsigned row = __umulhi(random, rows);  // < rows
      uint4 four = in[row * 32 + lane];
      sum += four.x + four.y + four.z + four.w;
    }
    out[i] = sum;
  }
}
