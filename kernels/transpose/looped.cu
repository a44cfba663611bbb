// Transposes n x n floats, one tile to a block.
// A block of any shape loops over its tile.
constexpr int TILE = 32, PADDING = 0, BATCH = 4;

__global__ void transpose(const float* in, float* out,
                          int n) {
  __shared__ float tile[TILE][TILE + PADDING];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  int w = min(TILE, n - left), h = min(TILE, n - top);
  int rows = blockDim.y;

  // Read along the rows, BATCH loads at a time.
  for (int y = threadIdx.y; y < h; y += BATCH * rows)
    for (int x = threadIdx.x; x < w; x += blockDim.x) {
      float held[BATCH];
      for (int k = 0, r = y; k < BATCH; ++k, r += rows)
        if (r < h)
          held[k] = in[(top + r) * n + left + x];
      for (int k = 0, r = y; k < BATCH; ++k, r += rows)
        if (r < h)
          tile[r][x] = held[k];
    }
  __syncthreads();

  // Write along the rows of the output.
  for (int y = threadIdx.y; y < w; y += rows)
    for (int x = threadIdx.x; x < h; x += blockDim.x)
      out[(left + y) * n + top + x] = tile[x][y];
}
