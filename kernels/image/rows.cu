// Brightens an image. Each thread does one pixel.
// Neighbouring threads lie along a row.
__global__ void image(const float* in, float* out,
                      int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < height && column < width) {
    int i = row * width + column;
    out[i] = 2 * in[i];
  }
}
