// C = A x B, for n x n halves. B is kept by columns.
// A warp computes 16 x 16 of C on its tensor core.
#include <mma.h>
using namespace nvcuda::wmma;
constexpr int WARPS = 8;

__global__ void hgemm(const half* a, const half* b,
                      half* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int top = i / (2 * n) * 16, left = i / 32 * 16 % n;
  if (top >= n) return;

  fragment<matrix_a, 16, 16, 16, half, row_major> rows;
  fragment<matrix_b, 16, 16, 16, half, col_major> cols;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(rows, a + top * n + k, n);
    load_matrix_sync(cols, b + left * n + k, n);
    mma_sync(sums, rows, cols, sums);
  }

  __shared__ __align__(32) float done[WARPS][256];
  float* mine = done[threadIdx.x / 32];
  store_matrix_sync(mine, sums, 16, mem_row_major);
  __syncwarp();
  for (int e = threadIdx.x % 32; e < 256; e += 32)
    c[(top + e / 16) * n + left + e % 16] = mine[e];
}
