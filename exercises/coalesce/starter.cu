// c = a + b, for row-major matrices of n by n.
__global__ void addMatrices(const float* a,
                            const float* b,
                            float* c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n) {
    int i = row * n + col;
    c[i] = a[i] + b[i];
  }
}
