// Weighted sums of squares of pixels, in any block and grid.
constexpr int R = 2, SIDE = 2 * R + 1, W = 32, H = 8;
__constant__ float filter[SIDE * SIDE];

__device__ float at(const float* in, int x, int y, int n) {
  if (x < 0 || x >= n || y < 0 || y >= n) return 0;
  return in[y * n + x];
}

__global__ void convolution(const float* in, float* out, int n) {
  // The block is W threads wide, and H high along y and z together.
  __shared__ float tile[H + 2 * R][W + 2 * R];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y + blockDim.y * threadIdx.z;

  // A grid too small for the image comes round again.
  for (size_t top = size_t(H) * (blockIdx.y + gridDim.y * blockIdx.z);
       top < n; top += size_t(H) * gridDim.y * gridDim.z) {
    for (size_t left = size_t(W) * blockIdx.x; left < n;
         left += size_t(W) * gridDim.x) {
      const int x = left + tx, y = top + ty;
      for (int j = 0; ty + j < H + 2 * R; j += H)
        for (int i = 0; tx + i < W + 2 * R; i += W)
          tile[ty + j][tx + i] = at(in, x + i - R, y + j - R, n);
      __syncthreads();

      float sum = 0;
      for (int j = 0; j < SIDE; ++j)
        for (int i = 0; i < SIDE; ++i)
          sum += filter[j * SIDE + i] * tile[ty + j][tx + i];
      if (x < n && y < n) out[y * n + x] = sum;
      __syncthreads();  // before the next round overwrites the tile
    }
  }
}
