// Reads every byte of an array once, in runs of `words` words.
// The runs are visited in order, or at random places.
// Knobs: WIDTH bytes a load, 4 or 8; SHUFFLED.
#include "grid.cuh"

constexpr int LOADS = 16;

// A permutation of the numbers up to `mask`.
__device__ unsigned place(unsigned run, unsigned mask) {
  if (!SHUFFLED) return run;
  run = run * 0x9E3779B1u & mask;
  run ^= run >> 13;
  return run * 0x85EBCA6Bu & mask;
}

__global__ void scatter(const unsigned* in, unsigned* out,
                        unsigned items, unsigned words, unsigned runs) {
  const int shift = __ffs(words) - 1;
  FOR_EACH_ITEM(i, items) {
    unsigned sum = 0;
#pragma unroll
    for (unsigned k = 0; k < LOADS; ++k) {
      const unsigned word = (k * items + unsigned(i)) * (WIDTH / 4);
      const unsigned start = place(word >> shift, runs - 1) << shift;
      const unsigned* at = in + (start | (word & (words - 1)));
#if WIDTH == 4
      sum += *at;
#else
      const uint2 pair = *(const uint2*)at;
      sum += pair.x + pair.y;
#endif
    }
    out[i] = sum;
  }
}
