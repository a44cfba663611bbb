// Brightens an image. Each thread does one pixel.
// Neighbouring threads lie down a column.
__global__ void image(const float* in, float* out,
                      int width, int height) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < height && column < width) {
    int i = row * width + column;
    out[i] = 2 * in[i];
  }
}
