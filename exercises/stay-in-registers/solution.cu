// The size of the largest of 8 classes.
__global__ void largest(const int* in, int* out,
                        int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int size[8] = {};
  for (int k = 0; k < 32; ++k) {
    int value = in[k * n + i];
    for (int c = 0; c < 8; ++c) size[c] += value == c;
  }
  int most = 0;
  for (int c = 0; c < 8; ++c) most = max(most, size[c]);
  out[i] = most;
}
