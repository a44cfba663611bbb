// Attention in three launches, with a warp for each
// query. A head's n x n scores wait in s.
constexpr int D = 32;

// Compares query i with each key j.
__global__ void scores(const float* q, const float* k,
                       float* s, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int i = t / 32, lane = t % 32, head = blockIdx.y;
  if (i >= n) return;
  q += head * D * n;
  k += head * D * n;
  float* row = s + (head * n + i) * n;
  for (int j = lane; j < n; j += 32) {
    float dot = 0;
    for (int c = 0; c < D; ++c)
      dot += q[c * n + i] * k[c * n + j];
    row[j] = dot * rsqrtf(D);
  }
}

// Turns each row into weights that sum to 1.
__global__ void softmax(float* s, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int i = t / 32, lane = t % 32, head = blockIdx.y;
  if (i >= n) return;
  float* row = s + (head * n + i) * n;
  float top = -1e30f, total = 0;
  for (int j = lane; j < n; j += 32)
    top = fmaxf(top, row[j]);
  for (int d = 16; d > 0; d /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  for (int j = lane; j < n; j += 32)
    total += __expf(row[j] - top);
  for (int d = 16; d > 0; d /= 2)
    total += __shfl_xor_sync(~0u, total, d);
  for (int j = lane; j < n; j += 32)
    row[j] = __expf(row[j] - top) / total;
}

// Adds up the values, each times its weight.
__global__ void blend(const float* s, const float* v,
                      float* out, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int i = t / D, c = t % D, head = blockIdx.y;
  if (i >= n) return;
  v += head * n * D;
  out += head * D * n;
  const float* row = s + (head * n + i) * n;
  float sum = 0;
  for (int j = 0; j < n; ++j)
    sum += row[j] * v[j * D + c];
  out[c * n + i] = sum;
}
