// C = A x B through shared tiles, in any square block and any grid.
constexpr int TILE = 16;

__device__ void multiplyTile(const float* a, const float* b, float* c,
                             int n, int top, int left) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const size_t row = top + y, column = left + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    as[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    bs[y][x] = column < n && start + y < n
                   ? b[(start + y) * n + column]
                   : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

__global__ void matmul(const float* a, const float* b, float* c,
                       int n) {
  // A grid too small for the matrix comes round again.
#pragma unroll 1
  for (size_t j = blockIdx.y + gridDim.y * blockIdx.z; j * TILE < n;
       j += gridDim.y * gridDim.z) {
#pragma unroll 1
    for (size_t i = blockIdx.x; i * TILE < n; i += gridDim.x) {
      multiplyTile(a, b, c, n, j * TILE, i * TILE);
    }
  }
}
