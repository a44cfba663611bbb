// The scan in one pass, for any length, block and grid. A tile has 32
// values for each thread, and a single thread looks back.
#include "grid.cuh"

// A post has a sum in its low half, and says in its high half whether
// that is of one tile, or of all tiles up to it. 0 is no post yet.
using Post = unsigned long long;
constexpr Post OWN = 1ull << 32, ALL = 2ull << 32;
constexpr int APART = 4;  // Posts that share a sector slow each other.

// The sum of all earlier tiles.
__device__ unsigned lookBack(volatile Post* posts, int tile) {
  unsigned sum = 0;
  for (int at = tile - 1; at >= 0; --at) {
    Post post = 0;
    while (post == 0) post = posts[size_t(at) * APART];
    sum += unsigned(post);
    if (post >= ALL) break;
  }
  return sum;
}

__global__ void scan(const unsigned* in, unsigned* out,
                     volatile Post* posts, int* taken, int n) {
  __shared__ unsigned part[1024], earlier;
  __shared__ int tile;
  const int t = threadInBlock(), threads = threadsInBlock();
  if (blockInGrid() * threads * 32 >= n) return;

  while (true) {
    // Tiles go out in order, so a block waits only for running ones.
    if (t == 0) tile = atomicAdd(taken, 1);
    __syncthreads();
    if (size_t(tile) * threads * 32 >= n) return;
    const size_t first = (size_t(tile) * threads + t) * 32;
    const size_t end = min(first + 32, size_t(n));

    unsigned own = 0;
    for (size_t i = first; i < end; ++i) own += in[i];
    part[t] = own;
    __syncthreads();
    for (int s = 1; s < threads; s *= 2) {
      const unsigned left = t >= s ? part[t - s] : 0;
      __syncthreads();
      part[t] += left;
      __syncthreads();
    }
    if (t == threads - 1) {
      volatile Post& post = posts[size_t(tile) * APART];
      post = OWN | part[t];
      earlier = lookBack(posts, tile);
      post = ALL | (earlier + part[t]);
    }
    __syncthreads();
    unsigned sum = earlier + part[t] - own;
    for (size_t i = first; i < end; ++i) out[i] = sum += in[i];
  }
}

// Runs first.
__global__ void clear(Post* posts, int* taken, int tiles) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < tiles) posts[size_t(i) * APART] = 0;
  if (i == 0) *taken = 0;
}
