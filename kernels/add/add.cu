// c = a + b. Each thread adds one pair of numbers.
// A program starts it with
//   add<<<blocks, threadsInBlock>>>(a, b, c, n);
__global__ void add(const float* a, const float* b,
                    float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}
