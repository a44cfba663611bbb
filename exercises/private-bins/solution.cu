// Count how often each value from 0 to 63 occurs.
__global__ void tally(const int* in, int* bins, int n) {
  __shared__ int own[64];
  int t = threadIdx.x;
  if (t < 64) own[t] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[in[i]], 1);
  __syncthreads();
  if (t < 64) atomicAdd(&bins[t], own[t]);
}
