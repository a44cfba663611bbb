// Copies every stride-th element, starting at offset.
// Knobs: WIDTH bytes an element, ITEMS elements a thread.

#if WIDTH == 1
using Element = unsigned char;
#elif WIDTH == 2
using Element = unsigned short;
#elif WIDTH == 4
using Element = unsigned int;
#elif WIDTH == 8
using Element = uint2;
#else
using Element = uint4;
#endif

__global__ void copy(const Element* in, Element* out, size_t count,
                     int stride, int offset) {
  // Number the threads and the blocks, whatever their shape.
  const dim3 b = blockDim, g = gridDim;
  const unsigned threads = b.x * b.y * b.z;
  const unsigned thread =
      threadIdx.x + b.x * (threadIdx.y + b.y * threadIdx.z);
  const size_t blocks = size_t(g.x) * (g.y * g.z);
  const size_t block =
      blockIdx.x + size_t(g.x) * (blockIdx.y + g.y * blockIdx.z);

  // A grid too small for the data comes round again.
  const unsigned chunk = threads * ITEMS;
#pragma unroll 1
  for (size_t first = block * chunk + thread; first < count;
       first += blocks * chunk) {
    // All loads go out before the first store waits for one.
    Element held[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
      const size_t i = first + k * threads;
      if (i < count) held[k] = in[offset + i * stride];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
      const size_t i = first + k * threads;
      if (i < count) out[offset + i * stride] = held[k];
    }
  }
}
