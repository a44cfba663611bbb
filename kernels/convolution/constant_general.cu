// Weighted sums of squares of pixels, in any block and grid.
constexpr int R = 2, SIDE = 2 * R + 1;
__constant__ float filter[SIDE * SIDE];

__device__ float at(const float* in, int x, int y, int n) {
  if (x < 0 || x >= n || y < 0 || y >= n) return 0;
  return in[y * n + x];
}

__global__ void convolution(const float* in, float* out, int n) {
  const size_t w = blockDim.x, h = blockDim.y * blockDim.z;
  const size_t top = h * (blockIdx.y + gridDim.y * blockIdx.z);

  // A grid too small for the image comes round again.
  for (size_t y = top + threadIdx.y + blockDim.y * threadIdx.z; y < n;
       y += h * gridDim.y * gridDim.z) {
    for (size_t x = w * blockIdx.x + threadIdx.x; x < n;
         x += w * gridDim.x) {
      float sum = 0;
      for (int j = 0; j < SIDE; ++j)
        for (int i = 0; i < SIDE; ++i)
          sum += filter[j * SIDE + i] *
                 at(in, int(x) + i - R, int(y) + j - R, n);
      out[y * n + x] = sum;
    }
  }
}
