// Each thread adds up 256 entries of a table. A
// warp asks for `distinct` entries at once.
__global__ void lookup(const unsigned* table,
                       unsigned* out, int n,
                       int distinct, int step) {
  __shared__ unsigned copy[256];
  for (int e = threadIdx.x; e < 256; e += blockDim.x)
    copy[e] = table[e];
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;

  unsigned entry = i % 32 % distinct;
  unsigned sum = 0;
  for (int k = 0; k < 256; ++k) {
    sum += copy[entry];
    entry = (entry + step) % 256;
  }
  out[i] = sum;
}
