// Reads every byte of an array once, in runs.
constexpr bool RANDOM = true;

// Gives each run a place of its own, up to `last`.
__device__ int place(unsigned run, unsigned last) {
  run = run * 0x9E3779B1u & last;
  return (run ^ run >> 13) * 0x85EBCA6Bu & last;
}

__global__ void scatter(const uint2* in,
                        unsigned* out, int items,
                        int runs, int bits) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= items) return;
  unsigned sum = 0;
  for (int k = 0; k < 16; k++) {
    // A run is 2^bits loads of 8 bytes.
    int load = k * items + i;
    int run = load >> bits;
    int within = load - (run << bits);
    if (RANDOM) run = place(run, runs - 1);
    uint2 pair = in[(run << bits) + within];
    sum += pair.x + pair.y;
  }
  out[i] = sum;
}
