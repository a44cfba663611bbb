// Rotates an n x n image about its centre. Past an edge, the edge's
// value repeats.
// Knobs: TEXTURE, else global memory; LINEAR, else nearest.

__device__ float pixel(const float* in, int x, int y, int n) {
  x = min(max(x, 0), n - 1);
  y = min(max(y, 0), n - 1);
  return in[size_t(y) * n + x];
}

// u and v count 256ths of a pixel, as the texture unit does.
__device__ float sample(const float* in, cudaTextureObject_t texture,
                        int u, int v, int n) {
#if TEXTURE
  return tex2D<float>(texture, u / 256.f + .5f, v / 256.f + .5f);
#elif LINEAR
  const int x = u >> 8, y = v >> 8;
  const float a = (u & 255) / 256.f, b = (v & 255) / 256.f;
  const float upper =
      (1 - a) * pixel(in, x, y, n) + a * pixel(in, x + 1, y, n);
  const float lower =
      (1 - a) * pixel(in, x, y + 1, n) + a * pixel(in, x + 1, y + 1, n);
  return (1 - b) * upper + b * lower;
#else
  return pixel(in, (u + 128) >> 8, (v + 128) >> 8, n);
#endif
}

// cosine and sine are scaled by 32,768.
__global__ void rotate(const float* in, cudaTextureObject_t texture,
                       float* out, int n, int cosine, int sine) {
  const size_t rows = size_t(blockDim.y) * blockDim.z;
  const size_t top =
      (blockIdx.y + size_t(gridDim.y) * blockIdx.z) * rows +
      threadIdx.y + blockDim.y * threadIdx.z;
  const size_t left = size_t(blockIdx.x) * blockDim.x + threadIdx.x;

  // A grid too small for the image comes round again.
#pragma unroll 1
  for (size_t y = top; y < n; y += rows * gridDim.y * gridDim.z) {
#pragma unroll 1
    for (size_t x = left; x < n; x += size_t(blockDim.x) * gridDim.x) {
      const int dx = int(x) - n / 2, dy = int(y) - n / 2;
      const int u = ((cosine * dx - sine * dy) >> 7) + n / 2 * 256;
      const int v = ((sine * dx + cosine * dy) >> 7) + n / 2 * 256;
      out[y * n + x] = sample(in, texture, u, v, n);
    }
  }
}
