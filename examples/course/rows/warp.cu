// Each warp adds up a row of 64 numbers.
__global__ void rows(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;
  if (row >= n) return;
  int sum = 0;
  for (int k = lane; k < 64; k += 32)
    sum += in[row * 64 + k];
  for (int gap = 16; gap > 0; gap /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, gap);
  if (lane == 0) out[row] = sum;
}
