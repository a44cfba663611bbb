// The largest number in each row of 64.
__global__ void rowMax(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;
  if (row >= n) return;
  int first = row * 64 + lane;
  int top = max(in[first], in[first + 32]);
  for (int gap = 16; gap > 0; gap /= 2)
    top = max(top, __shfl_down_sync(~0u, top, gap));
  if (lane == 0) out[row] = top;
}
