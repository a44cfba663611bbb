// Each output is a weighted sum of a square of pixels.
constexpr int R = 2, SIDE = 2 * R + 1, W = 32, H = 8;
__constant__ float filter[SIDE * SIDE];

__device__ float at(const float* in, int x, int y,
                    int n) {
  if (x < 0 || x >= n || y < 0 || y >= n) return 0;
  return in[y * n + x];
}

__global__ void convolution(const float* in, float* out,
                            int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int tx = threadIdx.x, ty = threadIdx.y;
  __shared__ float tile[H + 2 * R][W + 2 * R];
  for (int j = 0; ty + j < H + 2 * R; j += H)
    for (int i = 0; tx + i < W + 2 * R; i += W)
      tile[ty + j][tx + i] =
          at(in, x + i - R, y + j - R, n);
  __syncthreads();

  float sum = 0;
  for (int j = 0; j < SIDE; ++j)
    for (int i = 0; i < SIDE; ++i)
      sum += filter[j * SIDE + i] *
             tile[ty + j][tx + i];
  if (x < n && y < n) out[y * n + x] = sum;
}
