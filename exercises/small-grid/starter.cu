// y = a * x + y, with a grid of any size.
__global__ void saxpy(float a, const float* x,
                      float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // This reaches only as many elements as there are
  // threads. Make it reach them all.
  if (i < n) y[i] = a * x[i] + y[i];
}
