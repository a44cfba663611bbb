// Each program here prints one line for each thing that it tries. The .txt beside it is what an H100 printed.
#pragma once

#include <cstdio>
#include <vector>

// A call's line has its text and its error, which is then cleared.
#define TRY(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName((__VA_ARGS__, cudaGetLastError()))))
#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))

__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void times(int* values, int factor) { values[threadIdx.x] *= factor; }

inline int valueAt(const int* address) {
  int value = -1;
  cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault);
  return value;
}

inline int* deviceZeros(size_t count) {
  int* values = nullptr;
  cudaMalloc(&values, count * sizeof(int));
  cudaMemset(values, 0, count * sizeof(int));
  return values;
}
