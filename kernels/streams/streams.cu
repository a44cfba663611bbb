// Works on one chunk of an array. For each chunk, on the next stream
// in turn, the host queues:
//
//   cudaMemcpyAsync(in + at, hostIn + at, bytes, ..., stream);
//   streams<<<blocks, threads, 0, stream>>>(in, out, length, chunk);
//   cudaMemcpyAsync(hostOut + at, out + at, bytes, ..., stream);
#include "grid.cuh"

__global__ void streams(const unsigned* in, unsigned* out,
                        unsigned length, unsigned chunk) {
  const size_t at = size_t(chunk) * length;
  FOR_EACH_ITEM(i, length) {
    unsigned x = in[at + i];
#pragma unroll 8
    for (int step = 0; step < 256; ++step)
      x = (x ^ x >> 7) * 0x2545F491u;
    out[at + i] = x;
  }
}
