// Reads rows of 512 bytes at random from a working set, as fast as
// whatever level of memory holds that set can serve them.
#include "grid.cuh"

constexpr unsigned LOADS = 32;

__global__ void cache(const uint4* in, unsigned* out, unsigned n,
                      unsigned rows) {
  FOR_EACH_ITEM(i, n) {
    // The 32 lanes of a warp draw the same rows.
    unsigned random = unsigned(i / 32) * 0x9E3779B1u;
    random = (random ^ random >> 15) * 0x85EBCA6Bu;
    unsigned sum = 0;
#pragma unroll 8
    for (unsigned k = 0; k < LOADS; ++k) {
      random = random * 1664525u + 1013904223u;
      const uint4 q =
          in[__umulhi(random, rows) * 32 + unsigned(i % 32)];
      sum += q.x + q.y + q.z + q.w;
    }
    out[i] = sum;
  }
}
