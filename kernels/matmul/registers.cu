// C = A x B, for n x n floats. A block computes one tile of C.
#include "grid.cuh"

// 256 threads, each with 8 x 8 sums in registers: a value read from
// shared memory is used 8 times.
constexpr int WIDTH = 128, HEIGHT = 128, DEPTH = 8;

__device__ void multiplyTile(const float* a, const float* b, float* c,
                             int n, int top, int left) {
  // A is kept transposed. One pair of tiles fills as the other is used.
  __shared__ float4 as[2][DEPTH][HEIGHT / 4 + 1];
  __shared__ float4 bs[2][DEPTH][WIDTH / 4];
  const int t = threadInBlock();
  const int x = t / 32 % 2 * 8 + t / 2 % 8;
  const int y = t / 64 * 4 + t % 32 / 16 * 2 + t % 2;
  a += size_t(top + t / 2) * n + t % 2 * 4;
  b += size_t(t / 32) * n + left + t % 32 * 4;

  float sum[8][8] = {};
  float4 nextA = *(const float4*)a, nextB = *(const float4*)b;
#pragma unroll 2
  for (int step = 0; step < n / (2 * DEPTH) * 2; ++step) {
    const int side = step % 2;
    ((float*)as[side][t % 2 * 4 + 0])[t / 2] = nextA.x;
    ((float*)as[side][t % 2 * 4 + 1])[t / 2] = nextA.y;
    ((float*)as[side][t % 2 * 4 + 2])[t / 2] = nextA.z;
    ((float*)as[side][t % 2 * 4 + 3])[t / 2] = nextA.w;
    bs[side][t / 32][t % 32] = nextB;
    __syncthreads();
    if (step + 1 < n / DEPTH) {
      nextA = *(const float4*)(a += DEPTH);
      nextB = *(const float4*)(b += DEPTH * n);
    }
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      const float4 column[2] = {as[side][k][y], as[side][k][y + 16]};
      const float4 row[2] = {bs[side][k][x], bs[side][k][x + 16]};
#pragma unroll
      for (int e = 0; e < 64; ++e) {
        sum[e / 8][e % 8] +=
            ((float*)column)[e / 8] * ((float*)row)[e % 8];
      }
    }
  }
#pragma unroll
  for (int e = 0; e < 16; ++e) {
    const float* s = &sum[e / 2][e % 2 * 4];
    const size_t row = top + e / 8 * 64 + 4 * y + e / 2 % 4;
    float4* to = (float4*)(c + row * n + left) + e % 2 * 16 + x;
    *to = {s[0], s[1], s[2], s[3]};
  }
}

__global__ void __launch_bounds__(256, 2)
    matmul(const float* a, const float* b, float* c, int n) {
  // A grid too small for the matrix comes round again.
#pragma unroll 1
  for (size_t j = blockIdx.y + gridDim.y * blockIdx.z; j * HEIGHT < n;
       j += gridDim.y * gridDim.z) {
#pragma unroll 1
    for (size_t i = blockIdx.x; i * WIDTH < n; i += gridDim.x) {
      multiplyTile(a, b, c, n, j * HEIGHT, i * WIDTH);
    }
  }
}
