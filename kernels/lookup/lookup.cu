// Looks values up in a 1 KiB table. The lanes of a warp ask for
// `distinct` different entries at once.
// Knobs: CONSTANT, TEXTURE or SHARED; else global memory.
#include "grid.cuh"

constexpr int ENTRIES = 256, LOOKUPS = 256;

__constant__ unsigned constantTable[ENTRIES];

__global__ void lookup(const unsigned* table,
                       cudaTextureObject_t texture, unsigned* out,
                       unsigned n, unsigned distinct, unsigned step) {
#if SHARED
  __shared__ unsigned copy[ENTRIES];
  for (int e = threadInBlock(); e < ENTRIES; e += threadsInBlock()) {
    copy[e] = table[e];
  }
  __syncthreads();
#endif

  FOR_EACH_ITEM(i, n) {
    unsigned entry = unsigned(i % 32) % distinct;
    unsigned sum = 0;
#pragma unroll 16
    for (int k = 0; k < LOOKUPS; ++k) {
#if CONSTANT
      sum += constantTable[entry];
#elif TEXTURE
      sum += tex1Dfetch<unsigned>(texture, entry);
#elif SHARED
      sum += copy[entry];
#else
      sum += table[entry];
#endif
      entry = (entry + step) % ENTRIES;
    }
    out[i] = sum;
  }
}
