// One launch, which reads each row three times.
__global__ void softmax(const float* in, float* out,
                        int n, int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * columns;
  out += size_t(row) * columns;

  float top = in[0], sum = 0;
  for (int c = lane; c < columns; c += 32)
    top = fmaxf(top, in[c]);
  for (int s = 16; s > 0; s /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, s));

  for (int c = lane; c < columns; c += 32)
    sum += expf(in[c] - top);
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_xor_sync(~0u, sum, s);

  for (int c = lane; c < columns; c += 32)
    out[c] = expf(in[c] - top) / sum;
}
