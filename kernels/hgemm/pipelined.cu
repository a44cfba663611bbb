// C = A x B, for n x n halves. B is kept by columns.
// While one stage of tiles is multiplied, cp.async fills the others.
#include "copies.cuh"
#include "warp_mma.cuh"

constexpr int STAGES = 3;
constexpr bool SWIZZLE = true;

struct Stage {
  Piece a[128][8], b[128][8];
};

// A row of a tile spans all 32 banks. The swizzle permutes its pieces,
// so that 8 rows of one column span them all too.
__device__ Piece* at(Piece (*tile)[8], int row, int piece) {
  return &tile[row][SWIZZLE ? piece ^ row % 8 : piece];
}

__global__ void __launch_bounds__(256, 2)
    hgemm(const half* a, const half* b, half* c, int n) {
  extern __shared__ Stage stages[];
  const int t = threadIdx.x, lane = t % 32;
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int y = t / 128 * 64, x = t / 32 % 4 * 32;
  a += top * n + t % 8 * 8, b += left * n + t % 8 * 8;
  const auto fill = [&](int step) {
    Stage& to = stages[step % STAGES];
    const int k = step * 64;
    for (int i = 0, row = t / 8; i < 4 && k < n; ++i, row += 32) {
      startCopy<16>(at(to.a, row, t % 8), &a[row * n + k]);
      startCopy<16>(at(to.b, row, t % 8), &b[row * n + k]);
    }
    commitCopies();
  };

  float sums[16][4] = {};
  for (int step = 0; step < STAGES - 1; ++step) fill(step);
  for (int step = 0; step < n / 64; ++step) {
    waitForCopies<STAGES - 2>();
    __syncthreads();  // This stage is full, and the last one is free.
    fill(step + STAGES - 1);
    Stage& s = stages[step % STAGES];
#pragma unroll
    for (int piece = 0; piece < 8; piece += 2) {
      unsigned rows[4][4], columns[8];
      for (int i = 0; i < 4; ++i) {
        const int row = y + 16 * i + lane % 16;
        loadMatrices(rows[i], at(s.a, row, piece + lane / 16));
      }
      for (int j = 0; j < 2; ++j) {
        const int row = x + 16 * j + lane / 16 * 8 + lane % 8;
        const int right = lane / 8 % 2;
        loadMatrices(columns + 4 * j, at(s.b, row, piece + right));
      }
      for (int e = 0; e < 16; ++e)
        multiplyAdd(sums[e], rows[e / 4], columns + e % 4 * 2);
    }
  }
#pragma unroll
  for (int e = 0; e < 16; ++e) {
    const int row = top + y + e / 4 * 16;
    storeSums(c + row * n + left + x + e % 4 * 8, n, sums[e]);
  }
}
