__device__ unsigned left(unsigned x) {
  for (int k = 0; k < 24; ++k) x = x * 5 + (x >> 7);
  return x;
}

__device__ unsigned right(unsigned x) {
  for (int k = 0; k < 24; ++k) x = (x * x) ^ (x + 9);
  return x;
}

// Even elements go left, and odd ones go right.
__global__ void stir(const unsigned* in,
                     unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0) {
    out[i] = left(in[i]);
  } else {
    out[i] = right(in[i]);
  }
}
