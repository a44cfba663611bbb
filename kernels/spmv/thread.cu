// y = A x, for a sparse matrix A in CSR form.
// Each thread sums one row.
__global__ void spmv(const int* starts,
                     const int* columns,
                     const float* values,
                     const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  int start = starts[row], end = starts[row + 1];
  float sum = 0;
  for (int i = start; i < end; ++i) {
    float value = values[i];
    sum += value * x[columns[i]];
  }
  y[row] = sum;
}
