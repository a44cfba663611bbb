// Swap left and right in a row-major image.
__global__ void mirror(const float* in, float* out,
                       int width, int height) {
  // Your code goes here.
}
