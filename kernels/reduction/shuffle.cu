// Each block adds up its values in a tree, and adds
// that sum to the total.
__global__ void reduction(const unsigned* in,
                          unsigned* total, int n) {
  extern __shared__ unsigned sums[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x;
  unsigned sum = i < n ? in[i] : 0;

  // In each warp, the upper lanes fold onto the lower.
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_down_sync(0xFFFFFFFF, sum, s);
  if (t % 32 == 0) sums[t / 32] = sum;
  __syncthreads();

  // One thread adds up the warps' sums.
  if (t > 0) return;
  for (int warp = 1; warp < blockDim.x / 32; ++warp)
    sum += sums[warp];
  atomicAdd(total, sum);
}
