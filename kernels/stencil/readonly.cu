// Each output is a weighted sum of the nearby inputs.
constexpr int RADIUS = 3;
__constant__ float constantWeights[2 * RADIUS + 1];

// Past either end of the array, its last value repeats.
__device__ float at(const float* in, int i, int n) {
  return __ldg(&in[min(max(i, 0), n - 1)]);
}

__global__ void stencil(const float* in, float* out,
                        int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i >= n) return;
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k)
    sum += constantWeights[RADIUS + k] *
           at(in, i + k, n);
  out[i] = sum;
}
