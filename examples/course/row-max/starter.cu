// The largest number in each row of 64.
__global__ void rowMax(const int* in, int* out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  int top = in[row * 64];
  for (int k = 1; k < 64; ++k)
    top = max(top, in[row * 64 + k]);
  out[row] = top;
}
