// The general form: it serves a block and a grid of any shape, and
// comes round again where the grid is too small.
constexpr bool TEXTURE = false, LINEAR = true;

__device__ float at(const float* in, int n, int x, int y) {
  return in[min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1)];
}

// u and v count 256ths of a pixel.
__device__ float sample(const float* in, cudaTextureObject_t texture,
                        int n, int u, int v) {
  if constexpr (TEXTURE) {
    return tex2D<float>(texture, u / 256.f + .5f, v / 256.f + .5f);
  } else if constexpr (LINEAR) {
    int col = u >> 8, row = v >> 8;
    float a = (u & 255) / 256.f, b = (v & 255) / 256.f;
    return (1 - b) * ((1 - a) * at(in, n, col, row) +
                      a * at(in, n, col + 1, row)) +
           b * ((1 - a) * at(in, n, col, row + 1) +
                a * at(in, n, col + 1, row + 1));
  } else {
    return at(in, n, (u + 128) >> 8, (v + 128) >> 8);
  }
}

// A cosine of 32,768 stands for 1.
__global__ void rotate(const float* in, cudaTextureObject_t texture,
                       float* out, int n, int cosine, int sine) {
  size_t rows = size_t(blockDim.y) * blockDim.z;
  size_t top = (blockIdx.y + size_t(gridDim.y) * blockIdx.z) * rows +
               threadIdx.y + blockDim.y * threadIdx.z;
  size_t left = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (size_t y = top; y < n; y += rows * gridDim.y * gridDim.z) {
#pragma unroll 1
    for (size_t x = left; x < n; x += size_t(blockDim.x) * gridDim.x) {
      int mid = n / 2, dx = int(x) - mid, dy = int(y) - mid;
      int u = ((cosine * dx - sine * dy) >> 7) + mid * 256;
      int v = ((sine * dx + cosine * dy) >> 7) + mid * 256;
      out[y * n + x] = sample(in, texture, n, u, v);
    }
  }
}
