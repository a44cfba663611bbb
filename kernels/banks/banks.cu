// Reads shared memory 512 times, and does nothing else.
// `volatile` makes the compiler keep every read.
__global__ void banks(unsigned* out, int n, int words,
                      int stride) {
  extern __shared__ volatile unsigned table[];
  for (int w = threadIdx.x; w < words; w += blockDim.x)
    table[w] = w * w;
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int lane = i % 32;
  int word = lane * stride;

  // 32 words further on is the same bank again.
  unsigned sum = 0;
  for (int round = 0; round < 16; ++round)
    for (int k = 0; k < 32; ++k)
      sum += table[word + 32 * (round + k)];
  out[i] = sum;
}
