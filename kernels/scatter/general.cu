// Reads every byte of an array once, in any block and grid.
#include "grid.cuh"

constexpr bool RANDOM = true;
constexpr int WIDTH = 8;

// Gives each run a place of its own, up to `last`.
__device__ unsigned place(unsigned run, unsigned last) {
  run = run * 0x9E3779B1u & last;
  return (run ^ run >> 13) * 0x85EBCA6Bu & last;
}

__global__ void scatter(const unsigned* in, unsigned* out,
                        unsigned items, unsigned runs, int bits) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < items; i += blocksInGrid() * threadsInBlock()) {
    unsigned sum = 0;
#pragma unroll
    for (unsigned k = 0; k < 16; k++) {
      // A run is 2^bits loads of WIDTH bytes.
      unsigned load = k * items + unsigned(i);
      unsigned run = load >> bits;
      unsigned within = load - (run << bits);
      if (RANDOM) run = place(run, runs - 1);
      unsigned at = (run << bits) + within;
      if constexpr (WIDTH == 4) {
        sum += in[at];
      } else {
        uint2 pair = ((const uint2*)in)[at];
        sum += pair.x + pair.y;
      }
    }
    out[i] = sum;
  }
}
