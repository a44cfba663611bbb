// y = A x, for a sparse matrix A in ELL form.
// Each thread sums one row.
__global__ void spmv(int width,
                     const int* columns,
                     const float* values,
                     const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int k = 0; k < width; ++k) {
    int i = k * n + row;
    float value = values[i];
    sum += value * x[columns[i]];
  }
  y[row] = sum;
}
