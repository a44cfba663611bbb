// C = A x B, for n x n floats. A block computes one tile of C, and each
// of its 256 threads 16 x 8 of that. cp.async fills two stages of tiles
// while a third is multiplied.
#include "copies.cuh"
#include "grid.cuh"

constexpr int WIDTH = 256, HEIGHT = 128, DEPTH = 8, STAGES = 3;

struct alignas(16) Stage {
  float a[DEPTH][HEIGHT + 4];  // A is kept transposed.
  float b[DEPTH][WIDTH];
};

// `scale` is 1. With no multiply before the stores, the sums would have
// to sit in the registers that those need, whose banks collide.
__global__ void __launch_bounds__(256, 1)
    matmul(const float* a, const float* b, float* c, int n,
           float scale) {
  __shared__ Stage stages[STAGES];
  const int t = threadInBlock();
  const int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;
  const int x = t / 32 % 4 * 64 + t / 2 % 8 * 4;
  const int y = t / 128 * 64 + t / 16 % 2 * 8 + t % 2 * 4;
  a += size_t(top + t / 8) * n + t % 8;
  b += size_t(t / 64) * n + left + t % 64 * 4;
  const auto fetchA = [&](Stage& to) {
    for (int i = 0; i < HEIGHT; i += 32)
      startCopy<4>(&to.a[t % 8][t / 8 + i], a + i * n);
    a += DEPTH;
  };
  const auto fetchB = [&](Stage& to) {
    for (int k = 0; k < DEPTH; k += 4)
      startCopy<16>(&to.b[t / 64 + k][t % 64 * 4], b + k * n);
    b += DEPTH * n;
  };
  // One set of registers fills as the other is used.
  float4 column[2][4], row[2][2];
  const auto read = [&](const Stage& from, int k) {
    for (int i = 0; i < 4; ++i)
      column[k % 2][i] = *(const float4*)&from.a[k][y + 16 * i];
    for (int j = 0; j < 2; ++j)
      row[k % 2][j] = *(const float4*)&from.b[k][x + 32 * j];
  };

  for (int i = 0; i < STAGES - 1; ++i)
    fetchA(stages[i]), fetchB(stages[i]), commitCopies();
  waitForCopies<STAGES - 2>();
  __syncthreads();
  Stage *now = stages, *next = stages + STAGES - 1;
  read(*now, 0);
  float sum[16][8] = {};
#pragma unroll 1
  for (int steps = n / DEPTH; steps > 0; --steps) {
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      if (k == DEPTH - 1) {
        commitCopies();
        waitForCopies<STAGES - 2>();
        __syncthreads();
        next = now;
        now = now == stages + STAGES - 1 ? stages : now + 1;
      }
      read(*now, (k + 1) % DEPTH);
      // The last steps fetch the last tiles again: a branch costs more.
      if (k == 0 && steps < STAGES) a -= DEPTH, b -= DEPTH * n;
      if (k == 0) fetchA(*next);
      if (k == 1) fetchB(*next);
#pragma unroll
      for (int e = 0; e < 128; ++e) {
        // To and fro, so that each multiply reuses an operand.
        const int i = e / 8, j = i % 2 == 0 ? e % 8 : 7 - e % 8;
        sum[i][j] +=
            ((float*)column[k % 2])[i] * ((float*)row[k % 2])[j];
      }
    }
  }
  waitForCopies<0>();
#pragma unroll
  for (int e = 0; e < 32; ++e) {
    const float* s = &sum[e / 2][e % 2 * 4];
    const size_t line = top + y + e / 8 * 16 + e / 2 % 4;
    *(float4*)(c + line * n + left + x + e % 2 * 32) = {
        scale * s[0], scale * s[1], scale * s[2], scale * s[3]};
  }
}
