// Works on one chunk of an array, in any block and grid.
#include "grid.cuh"

__global__ void streams(const unsigned* in, unsigned* out,
                        size_t length, size_t chunk) {
  size_t at = chunk * length;
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < length; i += blocksInGrid() * threadsInBlock()) {
    unsigned x = in[at + i];
#pragma unroll 8
    for (int step = 0; step < 256; step++)
      x = (x ^ x >> 7) * 0x2545F491u;
    out[at + i] = x;
  }
}
