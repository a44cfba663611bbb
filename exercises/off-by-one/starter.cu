// Multiply every element of x by the factor.
__global__ void scale(float* x, float factor, int n) {
  int i = blockIdx.x * gridDim.x + threadIdx.x;
  if (i <= n) x[i] = factor * x[i];
}
