// Works on one chunk of an array. The host queues
// each chunk on the next stream s, in three parts:
//
//   cudaMemcpyAsync(in + at, hostIn + at, ..., s);
//   streams<<<blocks, threads, 0, s>>>(...);
//   cudaMemcpyAsync(hostOut + at, out + at, ..., s);
__global__ void streams(const unsigned* in,
                        unsigned* out, int length,
                        int chunk) {
  int at = chunk * length;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < length; i += gridDim.x * blockDim.x) {
    unsigned x = in[at + i];
    for (int step = 0; step < 256; step++)
      x = (x ^ x >> 7) * 0x2545F491u;
    out[at + i] = x;
  }
}
