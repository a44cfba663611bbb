// Launch 1: the largest value of each row.
__global__ void rowMax(const float* in, float* tops,
                       int n, int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * columns;

  float top = in[0];
  for (int c = lane; c < columns; c += 32)
    top = fmaxf(top, in[c]);
  for (int s = 16; s > 0; s /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, s));
  if (lane == 0) tops[row] = top;
}

// Launch 2: the sum of each row's exponentials.
__global__ void rowSum(const float* in,
                       const float* tops, float* sums,
                       int n, int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * columns;

  float top = tops[row], sum = 0;
  for (int c = lane; c < columns; c += 32)
    sum += expf(in[c] - top);
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_xor_sync(~0u, sum, s);
  if (lane == 0) sums[row] = sum;
}

// Launch 3: each exponential over its row's sum.
__global__ void divide(const float* in, float* out,
                       const float* tops,
                       const float* sums,
                       int n, int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * columns;
  out += size_t(row) * columns;

  float top = tops[row], sum = sums[row];
  for (int c = lane; c < columns; c += 32)
    out[c] = expf(in[c] - top) / sum;
}
