// Each output is a weighted sum of a square of pixels.
constexpr int R = 2, SIDE = 2 * R + 1;

__device__ float at(const float* in, int x, int y,
                    int n) {
  if (x < 0 || x >= n || y < 0 || y >= n) return 0;
  return in[y * n + x];
}

__global__ void convolution(const float* in, float* out,
                            const float* filter,
                            int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;

  float sum = 0;
  for (int j = 0; j < SIDE; ++j)
    for (int i = 0; i < SIDE; ++i)
      sum += filter[j * SIDE + i] *
             at(in, x + i - R, y + j - R, n);
  if (x < n && y < n) out[y * n + x] = sum;
}
