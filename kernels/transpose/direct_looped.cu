// Transposes n x n floats, with no shared memory.
// A block of any shape loops over its square.
constexpr int TILE = 32, BATCH = 4;
constexpr bool DOWN = false;

__global__ void transpose(const float* in, float* out,
                          int n) {
  int left = (DOWN ? blockIdx.y : blockIdx.x) * TILE;
  int top = (DOWN ? blockIdx.x : blockIdx.y) * TILE;
  int w = min(TILE, n - left), h = min(TILE, n - top);
  int rows = blockDim.y;

  // Read along the rows, and write down the columns.
  for (int y = threadIdx.y; y < h; y += BATCH * rows)
    for (int x = threadIdx.x; x < w; x += blockDim.x) {
      float held[BATCH];
      for (int k = 0, r = y; k < BATCH; ++k, r += rows)
        if (r < h)
          held[k] = in[(top + r) * n + left + x];
      for (int k = 0, r = y; k < BATCH; ++k, r += rows)
        if (r < h)
          out[(left + x) * n + top + r] = held[k];
    }
}
