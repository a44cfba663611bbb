// Attention in one launch, with a thread for each query.
// Its scores stay in registers, a tile at a time.
constexpr int D = 32, TILE = 16;

__global__ void attention(const float* q, const float* k,
                          const float* v, float* out,
                          int n) {
  __shared__ float keys[D][TILE], values[TILE][D];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int head = blockIdx.y * D * n;
  float query[D], sum[D] = {}, top = -1e30f, total = 0;
  for (int c = 0; c < D; ++c)
    query[c] = q[head + c * n + i % n] * rsqrtf(D);

  for (int first = 0; first < n; first += TILE) {
    for (int e = threadIdx.x; e < D * TILE;
         e += blockDim.x) {
      int c = e / TILE, j = e % TILE;
      keys[c][j] = k[head + c * n + first + j];
      values[e / D][e % D] = v[head + first * D + e];
    }
    __syncthreads();

    float score[TILE] = {}, oldTop = top;
#pragma unroll
    for (int c = 0; c < D; ++c)
      for (int j = 0; j < TILE; ++j)
        score[j] += query[c] * keys[c][j];
    for (int j = 0; j < TILE; ++j)
      top = fmaxf(top, score[j]);

    // A new top score shrinks all that came before.
    float shrink = __expf(oldTop - top);
    total *= shrink;
    for (int c = 0; c < D; ++c) sum[c] *= shrink;
#pragma unroll
    for (int j = 0; j < TILE; ++j) {
      float weight = __expf(score[j] - top);
      total += weight;
      for (int c = 0; c < D; ++c)
        sum[c] += weight * values[j][c];
    }
    __syncthreads();
  }
  if (i >= n) return;
  for (int c = 0; c < D; ++c)
    out[head + c * n + i] = sum[c] / total;
}
