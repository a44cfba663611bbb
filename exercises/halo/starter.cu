// Sums of 7 neighbours, in blocks of 256.
__global__ void window(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int sum = 0;
  for (int j = i - 3; j <= i + 3; ++j)
    if (j >= 0 && j < n) sum += in[j];
  out[i] = sum;
}
