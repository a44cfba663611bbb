// Each thread adds up 256 entries of a table. A
// warp asks for `distinct` entries at once.
__global__ void lookup(cudaTextureObject_t texture,
                       unsigned* out, int n,
                       int distinct, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;

  unsigned entry = i % 32 % distinct;
  unsigned sum = 0;
  for (int k = 0; k < 256; ++k) {
    sum += tex1Dfetch<unsigned>(texture, entry);
    entry = (entry + step) % 256;
  }
  out[i] = sum;
}
