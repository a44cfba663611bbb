// y = a * x + y, in double precision.
__global__ void daxpy(int n, double a, const double* x,
                      double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}
