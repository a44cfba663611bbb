// Add n numbers to *total, in blocks of 256.
__global__ void sum(const int* in, int* total, int n) {
  __shared__ int s[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[t] = i < n ? in[i] : 0;
  for (int gap = 128; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] += s[t + gap];
  }
  if (t == 0) atomicAdd(total, s[0]);
}
