// The first `lanes` lanes of each warp leave path 0, in any block and
// grid. Without BRANCH, every lane walks every path and keeps one.
#include "grid.cuh"

constexpr int PATHS = 4;
constexpr bool BRANCH = true;

// Each path stirs x in its own way, for `work` steps.
__device__ unsigned walk(unsigned x, int p, int work) {
#pragma unroll 4
  for (int step = 0; step < work; step++)
    x = (x ^ x >> (7 + p)) * (0x2545F491u + 2 * p);
  return x;
}

__global__ void divergence(unsigned* out, size_t n, int lanes,
                           int work) {
  size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
#pragma unroll 1
  for (; i < n; i += blocksInGrid() * threadsInBlock()) {
    int lane = i % 32;
    int path = lane < lanes ? 1 + lane % (PATHS - 1) : 0;

    unsigned x = 0;
#pragma unroll
    for (int p = 0; p < PATHS; p++) {
      if constexpr (BRANCH) {
        if (path == p) x = walk(i + 1, p, work);
      } else {
        x += walk(i + 1, p, work) * (path == p);
      }
    }
    out[i] = x;
  }
}
