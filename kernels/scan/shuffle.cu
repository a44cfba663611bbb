// out[i] = in[0] + ... + in[i], within each block.
__global__ void scan(const unsigned* in, unsigned* out,
                     unsigned* sums, int n) {
  extern __shared__ unsigned part[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x, last = blockDim.x - 1;
  unsigned x = i < n ? in[i] : 0;

  // Each warp scans its 32 values in registers.
  for (int s = 1; s < 32; s *= 2) {
    unsigned left = __shfl_up_sync(~0u, x, s);
    if (t % 32 >= s) x += left;
  }
  if (t % 32 == 31) part[t / 32] = x;
  __syncthreads();
  for (int w = 0; w < t / 32; ++w) x += part[w];

  if (i < n) out[i] = x;
  if (i < n && t == last) sums[blockIdx.x] = x;
}

// Runs once `sums` has been scanned in its turn.
__global__ void carry(unsigned* out,
                      const unsigned* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && blockIdx.x > 0)
    out[i] += sums[blockIdx.x - 1];
}
