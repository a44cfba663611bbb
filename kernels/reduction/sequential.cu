// Each block adds up its values in a tree, and adds
// that sum to the total.
__global__ void reduction(const unsigned* in,
                          unsigned* total, int n) {
  extern __shared__ unsigned sums[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();

  // The upper half folds onto the lower.
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s) sums[t] += sums[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, sums[0]);
}
