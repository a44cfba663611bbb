// Right in any block and grid. It checks the rungs too.
#include "grid.cuh"

__global__ void rows(const int* in, int* out, int n) {
  FOR_EACH_ITEM(row, n) {
    int sum = 0;
    for (int k = 0; k < 64; ++k) sum += in[row * 64 + k];
    out[row] = sum;
  }
}
