// y = a * x + y, in a block and a grid of any shape.
#include "grid.cuh"

constexpr int DOUBLES = 1;

__global__ void daxpy(size_t n, double a, const double* x, double* y) {
  size_t first = blockInGrid() * threadsInBlock() + threadInBlock();
  size_t threads = blocksInGrid() * threadsInBlock();
#pragma unroll 1
  for (size_t i = first; i < n / DOUBLES; i += threads) {
    if constexpr (DOUBLES == 1) {
      y[i] = a * x[i] + y[i];
    } else {
      double2 u = ((const double2*)x)[i];
      double2 v = ((const double2*)y)[i];
      ((double2*)y)[i] = {a * u.x + v.x, a * u.y + v.y};
    }
  }

  // In an odd length, the last one has no partner.
  if (first == 0 && n % DOUBLES != 0)
    y[n - 1] = a * x[n - 1] + y[n - 1];
}
