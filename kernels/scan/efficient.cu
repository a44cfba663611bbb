__global__ void scan(const unsigned* in, unsigned* out,
                     unsigned* sums, int n) {
  extern __shared__ unsigned part[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x, last = blockDim.x - 1;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();

  int s = 1;
  for (; s <= last; s *= 2) {  // up the tree
    int at = 2 * s * (t + 1) - 1;
    if (at <= last) part[at] += part[at - s];
    __syncthreads();
  }
  for (s /= 4; s > 0; s /= 2) {  // and down again
    int at = 2 * s * (t + 1) - 1 + s;
    if (at <= last) part[at] += part[at - s];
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
