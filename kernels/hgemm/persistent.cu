// C = A x B, for n x n halves. B is kept by columns.
// Each block stays on its SM, and takes tile after tile of C. One warp
// loads, and eight multiply. The two blocks of a cluster take tiles one
// below the other, so each loads half of B's tile for both.
#include "grid.cuh"
#include "hopper.cuh"

constexpr int ROWS = 128, COLUMNS = 256, DEPTH = 64;
constexpr int RING = 4, CLUSTER = 2, CONSUMERS = 8;

struct Stage {
  Piece a[ROWS][8], b[COLUMNS][8];
};
struct Shared {
  Stage stages[RING];
  Piece out[CONSUMERS][2][16][8];
  Barrier full[RING], empty[RING];
};

// The tiles of one moment lie close together, so that the L2 holds the
// rows and columns that they share.
__device__ int2 cornerOf(int tile, int n) {
  const int across = n / COLUMNS, band = min(16, n / ROWS);
  const int row = tile / (band * across) * band + tile % band;
  return {tile / band % across * COLUMNS, row * ROWS};
}

__device__ void produce(Shared& s, const TensorMap& a,
                        const TensorMap& b, int n) {
  const int mine = blockIdx.x % CLUSTER * (COLUMNS / CLUSTER);
  const int tiles = n / ROWS * (n / COLUMNS);
  int step = 0;
  for (size_t t = blockInGrid(); t < tiles; t += blocksInGrid()) {
    const int2 corner = cornerOf(t, n);
    for (int k = 0; k < n; k += DEPTH, ++step) {
      const int i = step % RING;
      s.empty[i].wait(step / RING - 1);
      s.full[i].arriveExpecting(sizeof(Stage));
      loadTile(s.stages[i].a, a, k, corner.y, s.full[i]);
      loadTileForAll(s.stages[i].b[mine], b, k, corner.x + mine,
                     s.full[i], CLUSTER);
    }
  }
}

// Sends a quarter of the warp's 16 x 256 results on their way.
__device__ void storeQuarter(Shared& s, const TensorMap& c, int2 corner,
                             const half2* results, int quarter) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  Piece(*box)[8] = s.out[warp][quarter % 2];
  if (lane == 0) waitForStores<1>();
  __syncwarp();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    storeMatrices(&box[lane % 16][(2 * i + lane / 16) ^ lane % 8],
                  results + 16 * quarter + 4 * i);
  }
  fenceForCopies();
  __syncwarp();
  if (lane == 0)
    storeTile(c, corner.x + 64 * quarter, corner.y + 16 * warp, box);
}

__device__ void consume(Shared& s, const TensorMap& c, int n) {
  // The shuffle tells the compiler that all lanes agree.
  const int top = __shfl_sync(~0u, threadIdx.x / 128 * 64, 0);
  const int lane = threadIdx.x % 32, tiles = n / ROWS * (n / COLUMNS);
  float sums[128];
  half2 results[64];  // They leave while the next tile is multiplied.
  int2 last = {-1, -1};
  int phase = 0;
  for (size_t t = blockInGrid(); t < tiles; t += blocksInGrid()) {
    for (int k = 0; k < n; k += RING * DEPTH, ++phase) {
#pragma unroll
      for (int i = 0; i < RING; ++i) {
        const Stage& stage = s.stages[i];
        s.full[i].wait(phase);
        startProduct(sums, stage.a[top], stage.b, k + i > 0);
        if (k == 0 && last.x >= 0) storeQuarter(s, c, last, results, i);
        waitForProducts<0>(sums);
        if (lane < CLUSTER) s.empty[i].arriveIn(lane);
      }
    }
#pragma unroll
    for (int i = 0; i < 64; ++i)
      results[i] = __floats2half2_rn(sums[2 * i], sums[2 * i + 1]);
    last = cornerOf(t, n);
  }
  if (last.x < 0) return;
#pragma unroll
  for (int i = 0; i < 4; ++i) storeQuarter(s, c, last, results, i);
  waitForStores<0>();
}

__global__ void __cluster_dims__(CLUSTER) __launch_bounds__(384, 1)
    hgemm(const __grid_constant__ TensorMap mapA,
          const __grid_constant__ TensorMap mapB,
          const __grid_constant__ TensorMap mapC, int n) {
  extern __shared__ __align__(1024) Shared shared[];
  Shared& s = shared[0];
  const bool produces = threadIdx.x == 32 * CONSUMERS;
  if (produces) prefetch(mapA), prefetch(mapB);
  if (threadIdx.x < RING) {
    s.full[threadIdx.x].init(1);
    s.empty[threadIdx.x].init(CONSUMERS * CLUSTER);
  }
  syncCluster();
  if (threadIdx.x < 32 * CONSUMERS) {
    takeRegisters<232>();
    consume(s, mapC, n);
  } else {
    giveUpRegisters<40>();
    if (produces) produce(s, mapA, mapB, n);
  }
  // The other block may still arrive at this one's barriers.
  syncCluster();
}
