// Copies every stride-th element, starting at offset.
constexpr int WIDTH = 4, ITEMS = 4;

// An element of N bytes, which one load can move.
template <int N>
struct alignas(N) Bytes { int words[N / 4]; };
template <>
struct Bytes<1> { char one; };
template <>
struct Bytes<2> { short two; };
using Element = Bytes<WIDTH>;

__global__ void copy(const Element* in, Element* out,
                     int count, int stride,
                     int offset) {
  int first =
      ITEMS * blockIdx.x * blockDim.x + threadIdx.x;

  // All loads go out before a store waits for one.
  Element held[ITEMS];
  for (int k = 0; k < ITEMS; k++) {
    int i = first + k * blockDim.x;
    if (i < count) held[k] = in[offset + i * stride];
  }
  for (int k = 0; k < ITEMS; k++) {
    int i = first + k * blockDim.x;
    if (i < count) out[offset + i * stride] = held[k];
  }
}
