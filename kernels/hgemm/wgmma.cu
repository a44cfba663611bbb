// C = A x B, for n x n halves. B is kept by columns.
// One thread asks the copy engine for whole tiles. Two groups of four
// warps multiply them straight from shared memory, 64 rows each.
#include "hopper.cuh"

constexpr int STAGES = 3;

struct Stage {
  Piece a[128][8], b[256][8];
};

__global__ void __launch_bounds__(256)
    hgemm(const __grid_constant__ TensorMap mapA,
          const __grid_constant__ TensorMap mapB, half* c, int n) {
  extern __shared__ __align__(1024) Stage stages[];
  Barrier* full = (Barrier*)(stages + STAGES);
  const int top = blockIdx.y * 128, left = blockIdx.x * 256;
  const auto fill = [&](int step) {
    if (threadIdx.x != 0 || step >= n / 64) return;
    const int i = step % STAGES;
    full[i].arriveExpecting(sizeof(Stage));
    loadTile(stages[i].a, mapA, step * 64, top, full[i]);
    loadTile(stages[i].b, mapB, step * 64, left, full[i]);
  };
  if (threadIdx.x < STAGES) full[threadIdx.x].init(1);
  __syncthreads();

  float sums[128];
  for (int step = 0; step < STAGES; ++step) fill(step);
  for (int step = 0; step < n / 64; ++step) {
    const Stage& s = stages[step % STAGES];
    full[step % STAGES].wait(step / STAGES);
    startProduct(sums, s.a[threadIdx.x / 128 * 64], s.b, step > 0);
    waitForProducts<1>(sums);
    __syncthreads();  // All are done with the last step's stage.
    if (step > 0) fill(step - 1 + STAGES);
  }
  waitForProducts<0>(sums);
  c += (top + threadIdx.x / 32 * 16) * n + left;
#pragma unroll
  for (int j = 0; j < 32; ++j) storeSums(c + 8 * j, n, sums + 4 * j);
}
