// y = a * x + y, with a grid of any size.
__global__ void saxpy(float a, const float* x,
                      float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < n; i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + y[i];
}
