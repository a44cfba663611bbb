// Each thread adds up a row of 64 numbers.
__global__ void rows(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i;
  if (row >= n) return;
  int sum = 0;
  for (int k = 0; k < 64; k += 1)
    sum += in[row * 64 + k];
  out[row] = sum;
}
