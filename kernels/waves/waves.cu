// Every block does the same long, serial sum. It asks for shared
// memory only so that an SM can hold few blocks at once.
#include "grid.cuh"

__global__ void waves(unsigned* out, unsigned threads, int n) {
  FOR_EACH_ITEM(i, threads) {
    unsigned x = unsigned(i) + 1;
#pragma unroll 8
    for (int step = 0; step < n; ++step) x = (x ^ x >> 7) * 0x2545F491u;
    out[i] = x;
  }
}
