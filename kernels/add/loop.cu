// c = a + b. Each thread adds several pairs.
// A program starts it with
//   add<<<blocks, threadsInBlock>>>(a, b, c, n);
__global__ void add(const float* a, const float* b,
                    float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = gridDim.x * blockDim.x;
  for (; i < n; i += threads)
    c[i] = a[i] + b[i];
}
