// Copies every stride-th element, starting at offset.
constexpr int WIDTH = 16;
struct alignas(WIDTH) Element {
  char bytes[WIDTH];
};

__global__ void copy(const Element* in, Element* out,
                     int count, int stride,
                     int offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    int at = offset + i * stride;
    out[at] = in[at];
  }
}
