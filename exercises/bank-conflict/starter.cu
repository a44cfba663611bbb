// Look one of 16 numbers up, in blocks of 128.
__global__ void choose(const float* in, const int* pick,
                       float* out, int n) {
  __shared__ float table[128][16];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  for (int k = 0; k < 16; ++k)
    table[t][k] = in[k * n + i];
  out[i] = table[t][pick[i]];
}
