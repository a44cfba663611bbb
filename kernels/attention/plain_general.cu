// Attention in three launches of any shape. Threads come round again
// where the grid is too small. A head's n x n scores wait in s.
#include "grid.cuh"

constexpr int D = 32;

__device__ size_t firstItem() {
  return blockInGrid() * threadsInBlock() + threadInBlock();
}

__device__ size_t threadsInGrid() {
  return blocksInGrid() * threadsInBlock();
}

// A thread for each score.
__global__ void scores(const float* q, const float* k, float* s,
                       int n, int heads) {
  size_t count = size_t(heads) * n * n;
  for (size_t t = firstItem(); t < count; t += threadsInGrid()) {
    int j = t % n, i = t / n % n, head = t / n / n;
    float dot = 0;
    for (int c = head * D; c < head * D + D; ++c)
      dot += q[c * n + i] * k[c * n + j];
    s[t] = dot * rsqrtf(D);
  }
}

// A thread for each row.
__global__ void softmax(float* s, int n, int heads) {
  for (size_t t = firstItem(); t < heads * n; t += threadsInGrid()) {
    float* row = s + t * n;
    float top = -1e30f, total = 0;
    for (int j = 0; j < n; ++j) top = fmaxf(top, row[j]);
    for (int j = 0; j < n; ++j) total += __expf(row[j] - top);
    for (int j = 0; j < n; ++j) row[j] = __expf(row[j] - top) / total;
  }
}

// A thread for each number of the output.
__global__ void blend(const float* s, const float* v, float* out,
                      int n, int heads) {
  size_t count = size_t(heads) * n * D;
  for (size_t t = firstItem(); t < count; t += threadsInGrid()) {
    int c = t % D, i = t / D % n, head = t / D / n;
    const float* row = s + t / D * n;
    float sum = 0;
    for (int j = 0; j < n; ++j)
      sum += row[j] * v[(head * n + j) * D + c];
    out[(head * D + c) * n + i] = sum;
  }
}
