// out[i] = in[0] + ... + in[i], within each block.
__global__ void scan(const unsigned* in, unsigned* out,
                     unsigned* sums, int n) {
  extern __shared__ unsigned part[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x, last = blockDim.x - 1;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();

  // Add what lies 1, 2, 4, ... places to the left.
  for (int s = 1; s <= last; s *= 2) {
    unsigned left = t >= s ? part[t - s] : 0;
    __syncthreads();
    part[t] += left;
    __syncthreads();
  }

  if (i < n) out[i] = part[t];
  if (i < n && t == last) sums[blockIdx.x] = part[t];
}

// Runs once `sums` has been scanned in its turn.
__global__ void carry(unsigned* out,
                      const unsigned* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && blockIdx.x > 0)
    out[i] += sums[blockIdx.x - 1];
}
