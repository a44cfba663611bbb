// y = A x in ELL form, with a thread for each row, in any launch.
// Threads come round again where the grid is too small.
#include "grid.cuh"

__global__ void spmv(int width, const int* columns,
                     const float* values, const float* x, float* y,
                     int n) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t threads = blocksInGrid() * threadsInBlock();
  for (size_t row = first; row < n; row += threads) {
    float sum = 0;
    for (int k = 0; k < width; ++k) {
      size_t i = size_t(k) * n + row;
      float value = values[i];
      sum += value * x[columns[i]];
    }
    y[row] = sum;
  }
}
