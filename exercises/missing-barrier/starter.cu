// Smooth a ring of 256 elements in each block.
__global__ void smooth(const float* in, float* out,
                       int rounds) {
  __shared__ float s[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[t] = in[i];
  for (int k = 0; k < rounds; ++k) {
    float mean = 0.5f * (s[t] + s[(t + 1) % 256]);
    s[t] = mean;
  }
  out[i] = s[t];
}
