// Softmax of each row, for a block and a grid of any shape. A warp has
// a row, and a grid too small for the rows comes round again.
#include "grid.cuh"

constexpr bool ONLINE = false;

// A block's last warp may have fewer than 32 lanes.
struct Warp {
  int lane, lanes;
  size_t number, count;  // in the grid
};

__device__ Warp ownWarp() {
  const int t = threadInBlock(), threads = threadsInBlock();
  const int warps = (threads + 31) / 32;
  return {t % 32, min(32, threads - t / 32 * 32),
          blockInGrid() * warps + t / 32, blocksInGrid() * warps};
}

// Every lane gets the largest of the lanes' values, or their sum.
template <bool LARGEST>
__device__ float combine(float x, Warp w) {
  const unsigned mask = ~0u >> (32 - w.lanes);
  for (int s = 1; s < w.lanes; s *= 2) {
    const float left = __shfl_up_sync(mask, x, s);
    if (w.lane >= s) x = LARGEST ? fmaxf(x, left) : x + left;
  }
  return __shfl_sync(mask, x, w.lanes - 1);
}

__device__ float topOf(const float* in, int columns, Warp w) {
  float top = in[0];
  for (int c = w.lane; c < columns; c += w.lanes)
    top = fmaxf(top, in[c]);
  return combine<true>(top, w);
}

__device__ float sumOf(const float* in, float top, int columns,
                       Warp w) {
  float sum = 0;
  for (int c = w.lane; c < columns; c += w.lanes)
    sum += expf(in[c] - top);
  return combine<false>(sum, w);
}

__device__ void write(const float* in, float* out, float top,
                      float sum, int columns, Warp w) {
  for (int c = w.lane; c < columns; c += w.lanes)
    out[c] = expf(in[c] - top) / sum;
}

__global__ void rowMax(const float* in, float* tops, int n,
                       int columns) {
  const Warp w = ownWarp();
  for (size_t row = w.number; row < n; row += w.count) {
    const float top = topOf(in + row * columns, columns, w);
    if (w.lane == 0) tops[row] = top;
  }
}

__global__ void rowSum(const float* in, const float* tops, float* sums,
                       int n, int columns) {
  const Warp w = ownWarp();
  for (size_t row = w.number; row < n; row += w.count) {
    const float sum = sumOf(in + row * columns, tops[row], columns, w);
    if (w.lane == 0) sums[row] = sum;
  }
}

__global__ void divide(const float* in, float* out, const float* tops,
                       const float* sums, int n, int columns) {
  const Warp w = ownWarp();
  for (size_t row = w.number; row < n; row += w.count) {
    const size_t at = row * columns;
    write(in + at, out + at, tops[row], sums[row], columns, w);
  }
}

__global__ void softmax(const float* in, float* out, int n,
                        int columns) {
  const Warp w = ownWarp();
  for (size_t row = w.number; row < n; row += w.count) {
    const float* own = in + row * columns;
    float top = own[0], sum = 0;
    if constexpr (ONLINE) {
      for (int c = w.lane; c < columns; c += w.lanes) {
        const float x = own[c], old = top;
        top = fmaxf(top, x);
        sum = sum * expf(old - top) + expf(x - top);
      }
      const float old = top;
      top = combine<true>(top, w);
      sum = combine<false>(sum * expf(old - top), w);
    } else {
      top = topOf(own, columns, w);
      sum = sumOf(own, top, columns, w);
    }
    write(own, out + row * columns, top, sum, columns, w);
  }
}
