// Sums of 7 neighbours, in blocks of 256.
__global__ void window(const int* in, int* out, int n) {
  __shared__ int tile[256 + 6];
  int first = blockIdx.x * blockDim.x;
  for (int k = threadIdx.x; k < 256 + 6; k += 256) {
    int j = first + k - 3;
    tile[k] = j >= 0 && j < n ? in[j] : 0;
  }
  __syncthreads();
  int sum = 0;
  for (int k = 0; k < 7; ++k)
    sum += tile[threadIdx.x + k];
  int i = first + threadIdx.x;
  if (i < n) out[i] = sum;
}
