// c = a * b, all n by n, in blocks of 16 by 16.
__global__ void multiply(const float* a, const float* b,
                         float* c, int n) {
  __shared__ float tileA[16][16], tileB[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int at = 0; at < n; at += 16) {
    bool inA = row < n && at + x < n;
    bool inB = at + y < n && col < n;
    tileA[y][x] = inA ? a[row * n + at + x] : 0;
    tileB[y][x] = inB ? b[(at + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}
