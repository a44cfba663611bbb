// The first `lanes` lanes of each warp leave path 0.
constexpr int PATHS = 8;

// Each path stirs x in its own way, for `work` steps.
__device__ unsigned walk(unsigned x, int p, int work) {
  for (int step = 0; step < work; step++)
    x = (x ^ x >> (7 + p)) * (0x2545F491u + 2 * p);
  return x;
}

__global__ void divergence(unsigned* out, int n,
                           int lanes, int work) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int lane = i % 32;
  int path = lane < lanes ? 1 + lane % (PATHS - 1) : 0;

  unsigned x = i + 1;
  for (int p = 0; p < PATHS; p++)
    if (path == p)
      x = walk(x, p, work);
  out[i] = x;
}
