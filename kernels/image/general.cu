// Brightens a square image, in any block and grid.
constexpr bool ALONG_ROWS = true;

__global__ void image(const float* in, float* out, size_t width) {
  // Threads that differ along z take different values of y.
  size_t x0 = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  size_t y0 = size_t(blockIdx.y) * blockDim.y + threadIdx.y;
  size_t z0 = size_t(blockIdx.z) * blockDim.z + threadIdx.z;
  size_t xs = size_t(gridDim.x) * blockDim.x;
  size_t ys = size_t(gridDim.y) * blockDim.y;
  size_t zs = size_t(gridDim.z) * blockDim.z;

#pragma unroll 1
  for (size_t y = z0 * ys + y0; y < width; y += zs * ys) {
#pragma unroll 1
    for (size_t x = x0; x < width; x += xs) {
      size_t i = ALONG_ROWS ? y * width + x : x * width + y;
      out[i] = 2 * in[i];
    }
  }
}
