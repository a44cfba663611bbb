// Chases pointers: each load's address comes from the load before,
// so a chain waits out the full latency at every step.
// Knob: CHAINS, the loads that a thread has in flight.
#include "grid.cuh"

// next[i] is i. `mask` is one less than the words in the working set.
__global__ void latency(const unsigned* next, unsigned* out,
                        unsigned threads, unsigned n, unsigned mask) {
  FOR_EACH_ITEM(i, threads) {
    // A warp reads one 128-byte line at a time. Line L is followed by
    // line 1,664,525 L + 1: all of them, in a scattered order.
    const unsigned lane = i % 32, jump = 32 + lane - lane * 1664525u;
    unsigned at[CHAINS];
#pragma unroll
    for (unsigned c = 0; c < CHAINS; ++c) {
      const unsigned line =
          (unsigned(i / 32) * CHAINS + c) * 0x9E3779B1u;
      at[c] = (line >> 7) * 32 + lane & mask;
    }
#pragma unroll 4
    for (unsigned step = 0; step < n; ++step) {
#pragma unroll
      for (unsigned& word : at)
        word = next[word] * 1664525u + jump & mask;
    }
    unsigned sum = 0;
    for (unsigned word : at) sum += word;
    out[i] = sum;
  }
}
