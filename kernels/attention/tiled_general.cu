// Attention in one launch of any shape, for any n. A block takes as
// many queries at a time as it has threads, and stores no score.
#include "grid.cuh"

constexpr int D = 32, TILE = 16;

__global__ void __launch_bounds__(1024)
    attention(const float* q, const float* k, const float* v,
              float* out, int n, int heads) {
  __shared__ float keys[D][TILE], values[TILE][D];
  int threads = threadsInBlock(), parts = (n + threads - 1) / threads;
  for (size_t part = blockInGrid(); part < heads * parts;
       part += blocksInGrid()) {
    int i = part % parts * threads + threadInBlock();
    int head = part / parts * D * n;
    float sum[D] = {}, top = -1e30f, total = 0;

    for (int first = 0; first < n; first += TILE) {
      int count = min(TILE, n - first);
      for (int e = threadInBlock(); e < D * count; e += threads) {
        int c = e / count, j = e % count;
        keys[c][j] = k[head + c * n + first + j];
        values[e / D][e % D] = v[head + first * D + e];
      }
      __syncthreads();
      for (int j = 0; j < count && i < n; ++j) {
        float score = 0, oldTop = top;
#pragma unroll 4
        for (int c = 0; c < D; ++c)
          score += q[head + c * n + i] * keys[c][j];
        score *= rsqrtf(D);
        top = fmaxf(top, score);
        float shrink = __expf(oldTop - top);
        float weight = __expf(score - top);
        total = total * shrink + weight;
        for (int c = 0; c < D; ++c)
          sum[c] = sum[c] * shrink + weight * values[j][c];
      }
      __syncthreads();
    }
    if (i < n)
      for (int c = 0; c < D; ++c)
        out[head + c * n + i] = sum[c] / total;
  }
}
