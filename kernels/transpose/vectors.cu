// Transposes n x n floats, one tile to a block. A thread loads and
// stores four floats at once, and has all its loads in flight together.
// A tile of 64 has 2-way conflicts. They cost less than the shorter
// runs of global memory that would end them.
#include "grid.cuh"

constexpr int TILE = 64, PADDING = 1, THREADS = 256;
constexpr bool SWIZZLE = false, DOWN = true;

// The swizzle permutes each row, so a column visits every bank.
__device__ int column(int row, int x) { return SWIZZLE ? x ^ row : x; }

__global__ void __launch_bounds__(THREADS)
    transpose(const float* in, float* out, unsigned n) {
  constexpr int EACH = TILE * TILE / 4 / THREADS;
  __shared__ float tile[TILE][TILE + PADDING];
  const size_t left = (DOWN ? blockIdx.y : blockIdx.x) * TILE;
  const size_t top = (DOWN ? blockIdx.x : blockIdx.y) * TILE;
  const auto placeOf = [](int k) {
    const int e = 4 * (threadInBlock() + k * THREADS);
    return int2{e % TILE, e / TILE};
  };

  float4 held[EACH];
  for (int k = 0; k < EACH; ++k) {
    const auto [x, y] = placeOf(k);
    held[k] = *(const float4*)&in[(top + y) * n + left + x];
  }
  for (int k = 0; k < EACH; ++k) {
    const auto [x, y] = placeOf(k);
    for (int j = 0; j < 4; ++j)
      tile[y][column(y, x + j)] = ((float*)&held[k])[j];
  }
  __syncthreads();

  for (int k = 0; k < EACH; ++k) {
    const auto [x, y] = placeOf(k);
    float4 four;
    for (int j = 0; j < 4; ++j)
      ((float*)&four)[j] = tile[x + j][column(x + j, y)];
    *(float4*)&out[(left + y) * n + top + x] = four;
  }
}
