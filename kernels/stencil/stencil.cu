// Each output is a weighted sum of the inputs within RADIUS of it.
// Past either end of the array, the end's value repeats.
// Knobs: RADIUS; SHARED, READ_ONLY or TEXTURE; CONSTANT_WEIGHTS.

__constant__ float constantWeights[2 * RADIUS + 1];

__device__ float fetch(const float* in, cudaTextureObject_t texture,
                       int i, int n) {
  i = min(max(i, 0), n - 1);
#if TEXTURE
  return tex1Dfetch<float>(texture, i);
#elif READ_ONLY
  return __ldg(in + i);
#else
  return in[i];
#endif
}

__global__ void stencil(const float* in, cudaTextureObject_t texture,
                        const float* weights, float* out, int n) {
  // Number the threads and the blocks, whatever their shape.
  const dim3 b = blockDim, g = gridDim;
  const int threads = b.x * b.y * b.z;
  const int thread =
      threadIdx.x + b.x * (threadIdx.y + b.y * threadIdx.z);
  const size_t blocks = size_t(g.x) * (g.y * g.z);
  const size_t block =
      blockIdx.x + size_t(g.x) * (blockIdx.y + g.y * blockIdx.z);

  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t start = block * threads; start < n;
       start += blocks * threads) {
    const int i = int(start) + thread;
#if SHARED
    // The block's inputs, with a halo of RADIUS on each side.
    extern __shared__ float tile[];
#pragma unroll 1
    for (int t = thread; t < threads + 2 * RADIUS; t += threads) {
      tile[t] = fetch(in, texture, int(start) + t - RADIUS, n);
    }
    __syncthreads();
#endif
    if (i < n) {
      float sum = 0;
#pragma unroll
      for (int k = 0; k <= 2 * RADIUS; ++k) {
#if CONSTANT_WEIGHTS
        const float weight = constantWeights[k];
#else
        const float weight = weights[k];
#endif
#if SHARED
        sum += weight * tile[thread + k];
#else
        sum += weight * fetch(in, texture, i + k - RADIUS, n);
#endif
      }
      out[i] = sum;
    }
#if SHARED
    __syncthreads();  // before the next round overwrites the tile
#endif
  }
}
