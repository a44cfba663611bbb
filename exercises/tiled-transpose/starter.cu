// Transpose a matrix, in blocks of 32 by 32.
__global__ void transpose(const float* in, float* out,
                          int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height)
    out[col * height + row] = in[row * width + col];
}
