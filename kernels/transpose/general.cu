// Transposes n x n floats through tiles, in any block and grid. A
// thread has BATCH loads in flight, and then BATCH stores.
constexpr int TILE = 32, PADDING = 0, BATCH = 4;
constexpr bool SWIZZLE = false, DOWN = false;

// The swizzle permutes each row, so a column visits every bank.
__device__ int column(int row, int x) { return SWIZZLE ? x ^ row : x; }

// Transposes the h x w corner at `in` into the one at `out`.
__device__ void transposeTile(const float* in, float* out, unsigned n,
                              int h, int w) {
  __shared__ float tile[TILE][TILE + PADDING];
  const int top = threadIdx.y + blockDim.y * threadIdx.z;
  const int rows = blockDim.y * blockDim.z;

  // Read along the rows of the input.
#pragma unroll 1
  for (int y0 = top; y0 < h; y0 += BATCH * rows) {
#pragma unroll 1
    for (int x = threadIdx.x; x < w; x += blockDim.x) {
      float held[BATCH];
      for (int k = 0, y = y0; k < BATCH; ++k, y += rows) {
        if (y < h) held[k] = in[y * n + x];
      }
      for (int k = 0, y = y0; k < BATCH; ++k, y += rows) {
        if (y < h) tile[y][column(y, x)] = held[k];
      }
    }
  }
  __syncthreads();

  // Write along the rows of the output: down the tile's columns.
#pragma unroll 1
  for (int y0 = top; y0 < w; y0 += BATCH * rows) {
#pragma unroll 1
    for (int x = threadIdx.x; x < h; x += blockDim.x) {
      float held[BATCH];
      for (int k = 0, y = y0; k < BATCH; ++k, y += rows) {
        if (y < w) held[k] = tile[x][column(x, y)];
      }
      for (int k = 0, y = y0; k < BATCH; ++k, y += rows) {
        if (y < w) out[y * n + x] = held[k];
      }
    }
  }
  __syncthreads();  // before the next round overwrites the tile
}

__global__ void transpose(const float* in, float* out, unsigned n) {
  const unsigned tiles = (n + TILE - 1) / TILE;

  // A grid too small for the matrix comes round again.
#pragma unroll 1
  for (unsigned j = blockIdx.y + gridDim.y * blockIdx.z; j < tiles;
       j += gridDim.y * gridDim.z) {
#pragma unroll 1
    for (unsigned i = blockIdx.x; i < tiles; i += gridDim.x) {
      const unsigned x = (DOWN ? j : i) * TILE;
      const unsigned y = (DOWN ? i : j) * TILE;
      transposeTile(in + size_t(y) * n + x, out + size_t(x) * n + y, n,
                    min(TILE, n - y), min(TILE, n - x));
    }
  }
}
