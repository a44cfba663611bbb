// A 3 by 3 filter on a row-major image.
__global__ void blur(const float* in,
                     const float* weights, float* out,
                     int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      int y = row + dy, x = col + dx;
      float weight = weights[(dy + 1) * 3 + dx + 1];
      if (y >= 0 && y < height && x >= 0 && x < width)
        sum += weight * in[y * width + x];
    }
  }
  out[row * width + col] = sum;
}
