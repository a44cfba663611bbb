// A 3 by 3 filter on a row-major image.
__global__ void blur(const float* in,
                     const float* weights, float* out,
                     int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  // Your code goes here.
}
