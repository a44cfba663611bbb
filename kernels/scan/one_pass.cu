// Reads and writes each value once. A block takes the next tile, posts
// the tile's sum, and looks back through the posts of earlier tiles.
constexpr int QUADS = 8;  // loads of 16 bytes in each thread

// A post has a sum in its low half, and says in its high half whether
// that is of one tile, or of all tiles up to it. 0 is no post yet.
using Post = unsigned long long;
constexpr Post OWN = 1ull << 32, ALL = 2ull << 32;
constexpr int APART = 4;  // Posts that share a sector slow each other.

__device__ unsigned scanInWarp(unsigned x) {
#pragma unroll
  for (int s = 1; s < 32; s *= 2) {
    const unsigned left = __shfl_up_sync(~0u, x, s);
    if (threadIdx.x % 32 >= s) x += left;
  }
  return x;
}

__device__ unsigned sumInWarp(unsigned x) {
  return __shfl_sync(~0u, scanInWarp(x), 31);
}

// The sum of all earlier tiles. A warp reads 32 posts at a time.
__device__ unsigned lookBack(volatile Post* posts, int tile) {
  const int lane = threadIdx.x % 32;
  unsigned sum = 0, complete = 0;
  for (int at = tile - 1 - lane; complete == 0; at -= 32) {
    Post post = ALL;
    do {
      if (at >= 0) post = posts[at * APART];
    } while (__any_sync(~0u, post == 0));
    complete = __ballot_sync(~0u, post >= ALL);
    const bool counts = complete == 0 || lane < __ffs(complete);
    sum += sumInWarp(counts ? unsigned(post) : 0);
  }
  return sum;
}

__global__ void scan(const uint4* in, uint4* out, volatile Post* posts,
                     int* taken, int n) {
  __shared__ unsigned ofWarp[32];
  __shared__ int tile;
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

  // Tiles go out in order, so a block waits only for running ones.
  if (threadIdx.x == 0) tile = atomicAdd(taken, 1);
  __syncthreads();
  if (size_t(tile) * blockDim.x * QUADS >= n / 4) return;
  const int first = (tile * blockDim.x + 32 * warp) * QUADS + lane;

  uint4 q[QUADS];
  unsigned sum = 0;
#pragma unroll
  for (int k = 0; k < QUADS; ++k) {
    q[k] = first + 32 * k < n / 4 ? in[first + 32 * k] : uint4{};
  }
#pragma unroll
  for (const uint4 v : q) sum += v.x + v.y + v.z + v.w;
  sum = sumInWarp(sum);
  if (lane == 0) ofWarp[warp] = sum;
  __syncthreads();

  if (warp == 0) {
    const unsigned own = 32 * lane < blockDim.x ? ofWarp[lane] : 0;
    const unsigned upToOwn = scanInWarp(own);
    volatile Post& post = posts[tile * APART];
    if (lane == 31) post = OWN | upToOwn;
    const unsigned earlier = lookBack(posts, tile);
    if (lane == 31) post = ALL | (earlier + upToOwn);
    ofWarp[lane] = earlier + upToOwn - own;
  }
  __syncthreads();

  unsigned before = ofWarp[warp];
#pragma unroll
  for (int k = 0; k < QUADS; ++k) {
    const uint4 v = q[k];
    const unsigned w = before + scanInWarp(v.x + v.y + v.z + v.w);
    const unsigned z = w - v.w, y = z - v.z, x = y - v.y;
    if (first + 32 * k < n / 4) out[first + 32 * k] = {x, y, z, w};
    before = __shfl_sync(~0u, w, 31);
  }
}

// Runs first.
__global__ void clear(Post* posts, int* taken, int tiles) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < tiles) posts[i * APART] = 0;
  if (i == 0) *taken = 0;
}
