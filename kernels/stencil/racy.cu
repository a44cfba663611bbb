// Each output is a weighted sum of the nearby inputs.
constexpr int RADIUS = 3;
__constant__ float constantWeights[2 * RADIUS + 1];

// Past either end of the array, its last value repeats.
__device__ float at(const float* in, int i, int n) {
  return in[min(max(i, 0), n - 1)];
}

__global__ void stencil(const float* in, float* out,
                        int n) {
  extern __shared__ float tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int t = RADIUS + threadIdx.x;

  // The block's inputs, and a halo on each side.
  tile[t] = at(in, i, n);
  if (threadIdx.x < RADIUS) {
    tile[t - RADIUS] = at(in, i - RADIUS, n);
    tile[t + blockDim.x] = at(in, i + blockDim.x, n);
  }
  // No barrier: the tile may not be full yet.

  if (i >= n) return;
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k)
    sum += constantWeights[RADIUS + k] * tile[t + k];
  out[i] = sum;
}
