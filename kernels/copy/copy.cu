// Copies every stride-th element, starting at offset.
__global__ void copy(const int* in, int* out,
                     int count, int stride,
                     int offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    int at = offset + i * stride;
    out[at] = in[at];
  }
}
