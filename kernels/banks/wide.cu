// Reads 512 elements of WIDTH bytes, ROW to 32 banks.
constexpr int WIDTH = 4, ROW = 128 / WIDTH;
struct alignas(WIDTH) Element {
  unsigned parts[WIDTH / 4];
};

__global__ void banks(unsigned* out, int n, int words,
                      int stride, int padding,
                      bool swizzle, int broadcast) {
  extern __shared__ Element table[];
  for (int w = threadIdx.x; w < words; w += blockDim.x)
    ((unsigned*)table)[w] = w * w;
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int at = i % 32 / broadcast * stride;
  if (swizzle) at ^= at / ROW % ROW;
  at += at / ROW * padding;

  unsigned sum = 0;
  for (int round = 0; round < 16; ++round) {
    for (int k = 0; k < 32; ++k) {
      Element element = table[at + ROW * (round + k)];
      for (unsigned part : element.parts) sum += part;
    }
    __syncwarp();  // makes the compiler read again
  }
  out[i] = sum;
}
