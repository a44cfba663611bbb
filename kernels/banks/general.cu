// Reads shared memory over and over, in any block and grid.
#include "grid.cuh"

// A row of elements covers the 32 banks exactly once.
constexpr int WIDTH = 4, ROW = 128 / WIDTH;
struct alignas(WIDTH) Element {
  unsigned parts[WIDTH / 4];
};

__global__ void banks(unsigned* out, unsigned n, int words, int stride,
                      int padding, bool swizzle, int broadcast) {
  extern __shared__ Element table[];
  for (int w = threadInBlock(); w < words; w += threadsInBlock())
    ((unsigned*)table)[w] = w * w;
  __syncthreads();

  // A grid too small for the data comes round again.
#pragma unroll 1
  for (size_t i = blockInGrid() * threadsInBlock() + threadInBlock();
       i < n; i += blocksInGrid() * threadsInBlock()) {
    int at = int(i % 32) / broadcast * stride;
    if (swizzle) at ^= at / ROW % ROW;
    at += at / ROW * padding;

    // Whole rows further on, every lane is in the same bank again.
    unsigned sum = 0;
#pragma unroll 1
    for (int round = 0; round < 16; ++round) {
#pragma unroll
      for (int k = 0; k < 32; ++k) {
        const Element element = table[at + ROW * (round + k)];
        for (unsigned part : element.parts) sum += part;
      }
    }
    out[i] = sum;
  }
}
