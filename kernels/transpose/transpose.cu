// Transposes an n x n matrix, one TILE x TILE square at a time.
// Knobs: SHARED, TILE, PADDING, SWIZZLE; BATCH, the rows that a thread
// has in flight; DOWN, which way neighbouring blocks walk the input.

// The swizzle permutes each row, so a column visits every bank.
__device__ int column(int row, int x) { return SWIZZLE ? x ^ row : x; }

// Transposes the h x w corner at `in` into the one at `out`.
__device__ void transposeTile(const float* in, float* out, unsigned n,
                              int h, int w) {
  const int top = threadIdx.y + blockDim.y * threadIdx.z;
  const int rows = blockDim.y * blockDim.z;
#if SHARED
  __shared__ float tile[TILE][TILE + PADDING];
#endif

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
#if SHARED
        if (y < h) tile[y][column(y, x)] = held[k];
#else
        // Neighbouring lanes write a whole row apart.
        if (y < h) out[x * n + y] = held[k];
#endif
      }
    }
  }

#if SHARED
  // Write along the rows of the output: down the tile's columns.
  __syncthreads();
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
  __syncthreads();
#endif
}

__global__ void transpose(const float* in, float* out, unsigned n) {
  const unsigned tiles = (n + TILE - 1) / TILE;

  // A grid too small for the matrix comes round again.
#pragma unroll 1
  for (unsigned j = blockIdx.y + gridDim.y * blockIdx.z; j < tiles;
       j += gridDim.y * gridDim.z) {
#pragma unroll 1
    for (unsigned i = blockIdx.x; i < tiles; i += gridDim.x) {
      const unsigned x = (DOWN ? j : i) * TILE,
                     y = (DOWN ? i : j) * TILE;
      transposeTile(in + size_t(y) * n + x, out + size_t(x) * n + y, n,
                    min(TILE, n - y), min(TILE, n - x));
    }
  }
}
