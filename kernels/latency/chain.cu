// Each load gives the address of the next one.
__global__ void latency(const unsigned* next,
                        unsigned* out, int threads,
                        int n, unsigned mask) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= threads) return;
  unsigned warp = i / 32, lane = i % 32;

  // next[w] is w. With these constants, a warp reads
  // 32 words in a row, and jumps all over the set.
  unsigned jump = 32 - lane * 1664524;
  unsigned start = warp * 0x9E3779B1u;
  unsigned at = ((start >> 7) * 32 + lane) & mask;

  for (int step = 0; step < n; ++step)
    at = (next[at] * 1664525 + jump) & mask;

  out[i] = at;
}
