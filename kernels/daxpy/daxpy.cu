// y = a * x + y, in double precision.
// Knob: DOUBLES a thread, 1 or 2.

__global__ void daxpy(size_t n, double a, const double* x, double* y) {
  // Number the threads and the blocks, whatever their shape.
  const dim3 b = blockDim, g = gridDim;
  const unsigned threads = b.x * b.y * b.z;
  const unsigned thread =
      threadIdx.x + b.x * (threadIdx.y + b.y * threadIdx.z);
  const size_t blocks = size_t(g.x) * (g.y * g.z);
  const size_t block =
      blockIdx.x + size_t(g.x) * (blockIdx.y + g.y * blockIdx.z);
  const size_t first = block * threads + thread;

  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t i = first; i < n / DOUBLES; i += blocks * threads) {
#if DOUBLES == 1
    y[i] = a * x[i] + y[i];
#else
    // One 16-byte access moves two doubles.
    const double2 u = ((const double2*)x)[i];
    const double2 v = ((const double2*)y)[i];
    ((double2*)y)[i] = {a * u.x + v.x, a * u.y + v.y};
#endif
  }

  // An odd length leaves one element without a partner.
  if (n % DOUBLES != 0 && first == 0) {
    y[n - 1] = a * x[n - 1] + y[n - 1];
  }
}
