// CUB's sum and scan behind C names. Only nvcc can build them, so the benchmark loads them where they were built.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace {

constexpr size_t kScratchBytes = 1 << 24;

void* scratch() {
  static void* memory = nullptr;
  if (memory == nullptr) cudaMalloc(&memory, kScratchBytes);
  return memory;
}

}  // namespace

extern "C" int cubSum(const unsigned* in, unsigned* total, int count, cudaStream_t stream) {
  size_t bytes = kScratchBytes;
  return cub::DeviceReduce::Sum(scratch(), bytes, in, total, count, stream);
}

extern "C" int cubScan(const unsigned* in, unsigned* out, int count, cudaStream_t stream) {
  size_t bytes = kScratchBytes;
  return cub::DeviceScan::InclusiveSum(scratch(), bytes, in, out, count, stream);
}
