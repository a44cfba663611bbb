// C = A x B, for n x n floats. A block computes one tile of C.
// Knobs: NAIVE, SHARED (with TILE) or REGISTERS; else coalesced.
#include "grid.cuh"

#if REGISTERS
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

#elif SHARED
// The block loads each value once, and all its threads use it.
constexpr int WIDTH = TILE, HEIGHT = TILE;

__device__ void multiplyTile(const float* a, const float* b, float* c,
                             int n, int top, int left) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const size_t row = top + y, column = left + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    as[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    bs[y][x] = column < n && start + y < n
                   ? b[size_t(start + y) * n + column]
                   : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

#else
// One sum a thread, straight from global memory.
#define WIDTH blockDim.x
#define HEIGHT (blockDim.y * blockDim.z)

__device__ void multiplyTile(const float* a, const float* b, float* c,
                             int n, int top, int left) {
  const size_t x = left + threadIdx.x;
  const size_t y = top + threadIdx.y + blockDim.y * threadIdx.z;
  if (x >= n || y >= n) return;
  // The naive kernel gives neighbouring lanes different rows.
  const size_t row = NAIVE ? x : y, column = NAIVE ? y : x;
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    sum += a[row * n + k] * b[size_t(k) * n + column];
  }
  c[row * n + column] = sum;
}
#endif

__global__ void
#if REGISTERS
__launch_bounds__(256, 2)
#endif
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
