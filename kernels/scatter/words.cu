// Reads every byte of an array once, a word at a time.
constexpr bool RANDOM = true;

// Gives each run a place of its own, up to `last`.
__device__ int place(unsigned run, unsigned last) {
  run = run * 0x9E3779B1u & last;
  return (run ^ run >> 13) * 0x85EBCA6Bu & last;
}

__global__ void scatter(const unsigned* in,
                        unsigned* out, int items,
                        int runs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= items) return;
  unsigned sum = 0;
  for (int k = 0; k < 16; k++) {
    int run = k * items + i;
    if (RANDOM) run = place(run, runs - 1);
    sum += in[run];
  }
  out[i] = sum;
}
