// The scan of each block's share, for a block and a grid of any shape.
#include "grid.cuh"

constexpr bool NAIVE = true, EFFICIENT = false;

extern __shared__ unsigned part[];

// Each thread gets the sum of the block's values up to its own.
__device__ unsigned scanInBlock(unsigned x) {
  const int t = threadInBlock(), last = threadsInBlock() - 1;
  if constexpr (NAIVE) {
    part[t] = x;
    __syncthreads();
    for (int s = 1; s <= last; s *= 2) {
      const unsigned left = t >= s ? part[t - s] : 0;
      __syncthreads();
      part[t] += left;
      __syncthreads();
    }
    return part[t];
  } else if constexpr (EFFICIENT) {
    part[t] = x;
    __syncthreads();
    int s = 1;
    for (; s <= last; s *= 2) {
      const int at = 2 * s * (t + 1) - 1;
      if (at <= last) part[at] += part[at - s];
      __syncthreads();
    }
    for (s /= 4; s > 0; s /= 2) {
      const int at = 2 * s * (t + 1) - 1 + s;
      if (at <= last) part[at] += part[at - s];
      __syncthreads();
    }
    return part[t];
  } else {
    // The block's last warp may have fewer than 32 lanes.
    const int lanes = min(32, last + 1 - t / 32 * 32);
    for (int s = 1; s < 32; s *= 2) {
      const unsigned left = __shfl_up_sync(~0u >> (32 - lanes), x, s);
      if (t % 32 >= s) x += left;
    }
    if (t % 32 == 31) part[t / 32] = x;
    __syncthreads();
    for (int w = 0; w < t / 32; ++w) x += part[w];
    return x;
  }
}

__global__ void scan(const unsigned* in, unsigned* out, unsigned* sums,
                     int n) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();

  // A grid too small for the data comes round again.
  for (size_t b = blockInGrid(); b * threads < n; b += blocksInGrid()) {
    const size_t i = b * threads + t;
    const unsigned x = scanInBlock(i < n ? in[i] : 0);
    if (i < n) out[i] = x;
    if (t == threads - 1) sums[b] = x;
    __syncthreads();  // before the next round overwrites `part`
  }
}

// Runs once `sums` has been scanned in its turn.
__global__ void carry(unsigned* out, const unsigned* sums, int n) {
  const unsigned t = threadInBlock(), threads = threadsInBlock();
  for (size_t b = blockInGrid(); b * threads < n; b += blocksInGrid()) {
    const size_t i = b * threads + t;
    if (i < n && b > 0) out[i] += sums[b - 1];
  }
}
