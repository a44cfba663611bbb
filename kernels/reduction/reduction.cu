// Each block adds up its values in a tree, and adds
// that sum to the total.
__global__ void reduction(const unsigned* in,
                          unsigned* total, int n) {
  extern __shared__ unsigned sums[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();

  // The first threads work, on words far apart.
  for (int s = 1; s < blockDim.x; s *= 2) {
    int at = 2 * s * t;
    if (at < blockDim.x) sums[at] += sums[at + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, sums[0]);
}
