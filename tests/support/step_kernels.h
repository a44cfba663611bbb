// Small kernels for the tests of Step. Their line numbers matter.
#pragma once

#include <string_view>

namespace warpdial::testing {

/// Thread t of block b starts with t + 100 b.
constexpr std::string_view kSteppedSum = R"(__global__ void sum(int* out) {
  __shared__ int s[16];
  const int t = threadIdx.x;
  s[t] = t + 100 * blockIdx.x;

  for (int gap = 8; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap)
      s[t] += s[t + gap];
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
void run() {
  int* out;
  cudaMalloc(&out, 4 * sizeof(int));
  sum<<<3, 16>>>(out);
}
)";

/// Only in block 2 is the barrier after line 7 missed. Every pass but the first races with the one before.
constexpr std::string_view kSteppedRace = R"(__global__ void turn(int* out) {
  __shared__ int s[64];
  int total = 0;
  for (int pass = 0; pass < 3; ++pass) {
    s[threadIdx.x] = pass + threadIdx.x;
    __syncthreads();
    total += s[63 - threadIdx.x];
    if (blockIdx.x != 2) __syncthreads();
  }
  out[64 * blockIdx.x + threadIdx.x] = total;
}
void run() {
  int* out;
  cudaMalloc(&out, 256 * sizeof(int));
  turn<<<4, 64>>>(out);
}
)";

}  // namespace warpdial::testing
