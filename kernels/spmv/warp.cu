// y = A x, for a sparse matrix A in CSR form.
// Each warp sums one row.
__global__ void spmv(const int* starts,
                     const int* columns,
                     const float* values,
                     const float* x, float* y, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int row = t / 32, lane = t % 32;
  if (row >= n) return;
  int start = starts[row], end = starts[row + 1];
  float sum = 0;
  for (int i = start + lane; i < end; i += 32) {
    float value = values[i];
    sum += value * x[columns[i]];
  }
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (lane == 0) y[row] = sum;
}
