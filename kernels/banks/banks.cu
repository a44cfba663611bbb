// Reads shared memory over and over, and does nothing else.
// Knob: WIDTH bytes an element.
#include "grid.cuh"

struct alignas(WIDTH) Element {
  unsigned words[WIDTH / 4];
};

// A row of elements covers the 32 banks exactly once.
constexpr int ROW = 128 / WIDTH;
constexpr int ROUNDS = 16, LOADS = 32;

__global__ void banks(unsigned* out, unsigned n, int elements,
                      int stride, int padding, int swizzle,
                      int broadcast) {
  extern __shared__ Element table[];
  for (int w = threadInBlock(); w < elements * WIDTH / 4;
       w += threadsInBlock()) {
    ((unsigned*)table)[w] = w * w;
  }
  __syncthreads();

  FOR_EACH_ITEM(i, n) {
    // `broadcast` neighbouring lanes share one element.
    const int index = int(i % 32) / broadcast * stride;
    const int row = index / ROW;
    const int column = (swizzle ? index ^ row : index) % ROW;
    const Element* own = table + row * (ROW + padding) + column;

    // Whole rows further on, every lane is in the same bank again.
    unsigned sum = 0;
#pragma unroll 1
    for (int round = 0; round < ROUNDS; ++round) {
#pragma unroll
      for (int k = 0; k < LOADS; ++k) {
        const Element element = own[(round + k) * ROW];
        for (unsigned word : element.words) sum += word;
      }
    }
    out[i] = sum;
  }
}
