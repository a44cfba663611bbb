// Swap left and right in a row-major image.
__global__ void mirror(const float* in, float* out,
                       int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    int from = row * width + col;
    out[row * width + (width - 1 - col)] = in[from];
  }
}
