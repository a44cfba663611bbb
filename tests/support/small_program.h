// A whole program for the window's tests.
#pragma once

#include <string_view>

namespace warpdial::testing {

/// `fill` writes the number on standard input, or 3. `turn`, which has a race, is then launched as often as the first
/// argument says, or once. Line 24 copies past an end. With a second argument it ends by waiting for ever.
constexpr std::string_view kSmallProgram = R"(#include <cstdio>
#include <cstdlib>
#include <unistd.h>
__global__ void fill(int* data, int value) { data[threadIdx.x] = value + threadIdx.x; }
__global__ void turn(const int* in, int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  // barrier
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main(int argc, char** argv) {
  int value = 3;
  if (scanf("%d", &value) != 1) fprintf(stderr, "no input\n");
  int *in, *out;
  cudaMalloc(&in, 64 * sizeof(int));
  cudaMalloc(&out, 64 * sizeof(int));
  fill<<<1, 64>>>(in, value);
  for (int i = 0; i < (argc > 1 ? atoi(argv[1]) : 1); ++i) turn<<<1, 64>>>(in, out);
  int host[65];
  cudaMemcpy(host, in, 64 * sizeof(int), cudaMemcpyDeviceToHost);
  printf("last = %d\n", host[63]);
  fflush(stdout);
  if (argc > 2) pause();
  cudaMemcpy(host, out, sizeof(host), cudaMemcpyDeviceToHost);
}
)";

}  // namespace warpdial::testing
