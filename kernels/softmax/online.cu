// One launch, which reads each row twice.
__global__ void softmax(const float* in, float* out,
                        int n, int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * columns;
  out += size_t(row) * columns;

  float top = in[0], sum = 0;
  for (int c = lane; c < columns; c += 32) {
    // A new largest value shrinks the sum so far.
    float x = in[c], old = top;
    top = fmaxf(top, x);
    sum = sum * expf(old - top) + expf(x - top);
  }
  float old = top;
  for (int s = 16; s > 0; s /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, s));

  sum *= expf(old - top);
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_xor_sync(~0u, sum, s);

  for (int c = lane; c < columns; c += 32)
    out[c] = expf(in[c] - top) / sum;
}
