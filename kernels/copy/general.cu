// Copies every stride-th element, in any block and grid.
#include "grid.cuh"

constexpr int WIDTH = 4, ITEMS = 1;

// An element of N bytes, which one load can move.
template <int N>
struct alignas(N) Bytes { int words[N / 4]; };
template <>
struct Bytes<1> { char one; };
template <>
struct Bytes<2> { short two; };
using Element = Bytes<WIDTH>;

__global__ void copy(const Element* in, Element* out, size_t count,
                     int stride, int offset) {
  unsigned threads = threadsInBlock(), chunk = ITEMS * threads;
  size_t first = blockInGrid() * chunk + threadInBlock();
#pragma unroll 1
  for (; first < count; first += blocksInGrid() * chunk) {
    // All loads go out before a store waits for one.
    Element held[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      size_t i = first + k * threads;
      if (i < count) held[k] = in[offset + i * stride];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
      size_t i = first + k * threads;
      if (i < count) out[offset + i * stride] = held[k];
    }
  }
}
