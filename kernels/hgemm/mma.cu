// C = A x B, for n x n halves. B is kept by columns.
// A block computes 128 x 128 of C, and each of its 8 warps 64 x 32.
#include "warp_mma.cuh"

constexpr bool SWIZZLE = true;

// A row of a tile spans all 32 banks. The swizzle permutes its pieces,
// so that 8 rows of one column span them all too.
__device__ Piece* at(Piece (*tile)[8], int row, int piece) {
  return &tile[row][SWIZZLE ? piece ^ row % 8 : piece];
}

__global__ void __launch_bounds__(256, 2)
    hgemm(const half* a, const half* b, half* c, int n) {
  __shared__ Piece as[128][8], bs[128][8];
  const int t = threadIdx.x, lane = t % 32;
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int y = t / 128 * 64, x = t / 32 % 4 * 32;
  float sums[16][4] = {};
  a += t % 8 * 8, b += t % 8 * 8;
  for (int k = 0; k < n; k += 64) {
    for (int i = 0, row = t / 8; i < 4; ++i, row += 32) {
      *at(as, row, t % 8) = *(const Piece*)&a[(top + row) * n + k];
      *at(bs, row, t % 8) = *(const Piece*)&b[(left + row) * n + k];
    }
    __syncthreads();
#pragma unroll
    for (int piece = 0; piece < 8; piece += 2) {
      unsigned rows[4][4], columns[8];
      for (int i = 0; i < 4; ++i) {
        const int row = y + 16 * i + lane % 16;
        loadMatrices(rows[i], at(as, row, piece + lane / 16));
      }
      for (int j = 0; j < 2; ++j) {
        const int row = x + 16 * j + lane / 16 * 8 + lane % 8;
        const int right = lane / 8 % 2;
        loadMatrices(columns + 4 * j, at(bs, row, piece + right));
      }
      for (int e = 0; e < 16; ++e)
        multiplyAdd(sums[e], rows[e / 4], columns + e % 4 * 2);
    }
    __syncthreads();
  }
#pragma unroll
  for (int e = 0; e < 16; ++e) {
    const int row = top + y + e / 4 * 16;
    storeSums(c + row * n + left + x + e % 4 * 8, n, sums[e]);
  }
}
