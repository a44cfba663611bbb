// PyTorch's loop over a grid, and the launch that goes with it.
#pragma once

#include <warpdial/torch/torch.cuh>

#define CUDA_KERNEL_LOOP_TYPE(i, n, Index)                               \
  int64_t warpdial_##i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; \
  for (Index i = warpdial_##i; warpdial_##i < (n); warpdial_##i += blockDim.x * gridDim.x, i = warpdial_##i)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

namespace at {
namespace cuda {
namespace detail {

constexpr int CUDA_NUM_THREADS = 1024;

inline int GET_BLOCKS(int64_t n) { return (n + CUDA_NUM_THREADS - 1) / CUDA_NUM_THREADS; }

}  // namespace detail
}  // namespace cuda
}  // namespace at
