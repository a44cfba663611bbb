// out[i] = in[0] + in[1] + ... + in[i], in one block.
__global__ void scan(const int* in, int* out, int n) {
  __shared__ int s[1024];
  int t = threadIdx.x;
  s[t] = t < n ? in[t] : 0;
  for (int gap = 1; gap < n; gap *= 2) {
    __syncthreads();
    int before = t >= gap ? s[t - gap] : 0;
    __syncthreads();
    s[t] += before;
  }
  if (t < n) out[t] = s[t];
}
