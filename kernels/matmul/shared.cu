// C = A x B, for n x n floats: one sum to a thread.
constexpr int TILE = 16;

__global__ void matmul(const float* a, const float* b,
                       float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;

  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    // Each value is loaded once, and used TILE times.
    as[y][x] = a[row * n + start + x];
    bs[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k)
      sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
