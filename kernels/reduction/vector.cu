// Each block adds up its values in a tree, and adds
// that sum to the total.
__global__ void reduction(const unsigned* in,
                          unsigned* total, size_t n) {
  extern __shared__ unsigned sums[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = threadIdx.x;

  // First each thread adds up many values on its own,
  // with four 16-byte loads in flight.
  const uint4* quads = (const uint4*)in;
  size_t threads = blockDim.x;
  unsigned sum = 0;
#pragma unroll 1
  for (size_t q = blockIdx.x * threads * 4 + t;
       q < n / 4; q += gridDim.x * threads * 4) {
    uint4 held[4] = {};
    for (int k = 0; k < 4; ++k)
      if (q + k * threads < n / 4)
        held[k] = quads[q + k * threads];
    for (uint4 v : held) sum += v.x + v.y + v.z + v.w;
  }
  if (i < n % 4) sum += in[n - 1 - i];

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
