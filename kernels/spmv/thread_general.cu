// y = A x in CSR form, with a thread for each row, in any launch.
// Threads come round again where the grid is too small.
#include "grid.cuh"

__global__ void spmv(const int* starts, const int* columns,
                     const float* values, const float* x, float* y,
                     int n) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t threads = blocksInGrid() * threadsInBlock();
  for (size_t row = first; row < n; row += threads) {
    int start = starts[row], end = starts[row + 1];
    float sum = 0;
    for (int i = start; i < end; ++i) {
      float value = values[i];
      sum += value * x[columns[i]];
    }
    y[row] = sum;
  }
}
