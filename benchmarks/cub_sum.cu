// cub::DeviceReduce::Sum behind a C name. Only nvcc can build it, so the benchmark loads it where it was built.
#include <cub/device/device_reduce.cuh>

extern "C" int cubSum(const unsigned* in, unsigned* total, int count, cudaStream_t stream) {
  static void* scratch = nullptr;
  size_t bytes = 1 << 24;
  if (scratch == nullptr) cudaMalloc(&scratch, bytes);
  return cub::DeviceReduce::Sum(scratch, bytes, in, total, count, stream);
}
