// y = a * x + y, in double precision.
__global__ void daxpy(int n, double a, const double* x,
                      double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 2) {
    // One 16-byte access moves two doubles.
    double2 u = ((const double2*)x)[i];
    double2 v = ((const double2*)y)[i];
    ((double2*)y)[i] = {a * u.x + v.x, a * u.y + v.y};
  }

  // In an odd length, the last one has no partner.
  if (i == 0 && n % 2 == 1)
    y[n - 1] = a * x[n - 1] + y[n - 1];
}
