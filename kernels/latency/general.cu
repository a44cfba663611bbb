// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
#include "grid.cuh"

constexpr int CHAINS = 1;

__global__ void latency(const unsigned* next, unsigned* out,
                        unsigned threads, int n, unsigned mask) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t all = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < threads; i += all) {
    unsigned warp = i / 32, lane = i % 32;

    // next[w] is w. With these constants, a warp reads 32 words in a
    // row, and jumps all over the set.
    unsigned jump = 32 - lane * 1664524;
    unsigned places[CHAINS];
    for (int c = 0; c < CHAINS; ++c) {
      unsigned start = (warp * CHAINS + c) * 0x9E3779B1u;
      places[c] = ((start >> 7) * 32 + lane) & mask;
    }

    for (int step = 0; step < n; ++step)
      for (unsigned& at : places)
        at = (next[at] * 1664525 + jump) & mask;

    unsigned sum = 0;
    for (unsigned at : places) sum += at;
    out[i] = sum;
  }
}
