// C = A x B, one sum to a thread, in any block and grid.
constexpr bool NAIVE = false;

__global__ void matmul(const float* a, const float* b, float* c,
                       int n) {
  const size_t width = blockDim.x, height = blockDim.y * blockDim.z;
  const size_t top = (blockIdx.y + gridDim.y * blockIdx.z) * height;

  // A grid too small for the matrix comes round again.
#pragma unroll 1
  for (size_t y = top + threadIdx.y + blockDim.y * threadIdx.z; y < n;
       y += height * gridDim.y * gridDim.z) {
#pragma unroll 1
    for (size_t x = blockIdx.x * width + threadIdx.x; x < n;
         x += width * gridDim.x) {
      // The naive kernel gives neighbouring lanes different rows.
      const size_t row = NAIVE ? x : y, column = NAIVE ? y : x;
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[size_t(k) * n + column];
      c[row * n + column] = sum;
    }
  }
}
