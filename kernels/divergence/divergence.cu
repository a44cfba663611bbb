// The first `lanes` lanes of each warp leave the common path, and
// spread over the other PATHS - 1. Each path is `work` steps long.
// Knobs: PATHS; BRANCH, else compute every path and keep one.
#include "grid.cuh"

template <int PATH>
__device__ unsigned walk(unsigned x, int work) {
#pragma unroll 4
  for (int step = 0; step < work; ++step) {
    x = (x ^ x >> (7 + PATH)) * (0x2545F491u + 2 * PATH);
  }
  return x;
}

template <int PATH = 0>
__device__ unsigned choose(unsigned x, int path, int work) {
  if constexpr (PATH == PATHS - 1) {
    return walk<PATH>(x, work);
  } else if constexpr (BRANCH) {
    if (path == PATH) return walk<PATH>(x, work);
    return choose<PATH + 1>(x, path, work);
  } else {
    const unsigned keep = path == PATH ? ~0u : 0u;
    return (walk<PATH>(x, work) & keep) |
           (choose<PATH + 1>(x, path, work) & ~keep);
  }
}

__global__ void divergence(unsigned* out, unsigned n, int lanes,
                           int work) {
  FOR_EACH_ITEM(i, n) {
    const int lane = i % 32;
    const int path = lane < lanes ? 1 + lane % (PATHS - 1) : 0;
    out[i] = choose(unsigned(i) + 1, path, work);
  }
}
