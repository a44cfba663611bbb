// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
#include "grid.cuh"

constexpr bool CONSTANT = true, TEXTURE = false, SHARED = false;

__constant__ unsigned constantTable[256];

__global__ void lookup(const unsigned* table,
                       cudaTextureObject_t texture, unsigned* out,
                       unsigned n, unsigned distinct, unsigned step) {
  __shared__ unsigned copy[256];
  if constexpr (SHARED) {
    for (int e = threadInBlock(); e < 256; e += threadsInBlock())
      copy[e] = table[e];
    __syncthreads();
  }

  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t all = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < n; i += all) {
    unsigned entry = unsigned(i % 32) % distinct;
    unsigned sum = 0;
#pragma unroll 16
    for (int k = 0; k < 256; ++k) {
      if constexpr (CONSTANT) {
        sum += constantTable[entry];
      } else if constexpr (TEXTURE) {
        sum += tex1Dfetch<unsigned>(texture, entry);
      } else if constexpr (SHARED) {
        sum += copy[entry];
      } else {
        sum += table[entry];
      }
      entry = (entry + step) % 256;
    }
    out[i] = sum;
  }
}
