// y = A x in CSR form, with a warp for each row, in any launch.
// A block's last warp may have fewer than 32 lanes.
#include "grid.cuh"

__global__ void spmv(const int* starts, const int* columns,
                     const float* values, const float* x, float* y,
                     int n) {
  int warp = threadInBlock() / 32, lane = threadInBlock() % 32;
  int warpsInBlock = (threadsInBlock() + 31) / 32;
  int lanes = min(32, int(threadsInBlock()) - 32 * warp);
  unsigned mask = 0xffffffff >> (32 - lanes);
  size_t first = blockInGrid() * warpsInBlock + warp;
  size_t warps = blocksInGrid() * warpsInBlock;
  for (size_t row = first; row < n; row += warps) {
    int start = starts[row], end = starts[row + 1];
    float sum = 0;
    for (int i = start + lane; i < end; i += lanes) {
      float value = values[i];
      sum += value * x[columns[i]];
    }
    for (int d = 16; d > 0; d /= 2) {
      float other = __shfl_sync(mask, sum, min(lane + d, lanes - 1));
      if (lane + d < lanes) sum += other;
    }
    if (lane == 0) y[row] = sum;
  }
}
