// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
#include "grid.cuh"

constexpr int WORDS = 32;
constexpr bool DYNAMIC = false;

__global__ void spill(unsigned* out, unsigned n, int rounds, int one) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t all = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < n; i += all) {
    unsigned own[WORDS];
#pragma unroll
    for (int k = 0; k < WORDS; ++k) own[k] = i + k;

    // `one` is 1, but the compiler cannot know that.
    int ahead = DYNAMIC ? one : 1;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
      for (unsigned k = 0; k < WORDS; ++k)
        own[k] += own[k] * own[(k + ahead) % WORDS] + 1;
    }

    unsigned sum = 0;
#pragma unroll
    for (unsigned word : own) sum = 3 * sum + word;
    out[i] = sum;
  }
}
