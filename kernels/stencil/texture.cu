// Each output is a weighted sum of the nearby inputs.
constexpr int RADIUS = 3;
__constant__ float constantWeights[2 * RADIUS + 1];

// Past either end of the array, its last value repeats.
__device__ float at(cudaTextureObject_t texture, int i,
                    int n) {
  i = min(max(i, 0), n - 1);
  return tex1Dfetch<float>(texture, i);
}

__global__ void stencil(cudaTextureObject_t texture,
                        float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i >= n) return;
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k)
    sum += constantWeights[RADIUS + k] *
           at(texture, i + k, n);
  out[i] = sum;
}
