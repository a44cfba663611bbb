// What any of PyTorch's headers stands for where PyTorch is not installed: the parts of its interface that kernels use.
// A kernel is compiled with only those declarations that it needs, like the declarations of its own headers.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 8
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_NOINLINE __noinline__
#define C10_RESTRICT __restrict__
#define C10_UNUSED
#define C10_API
#define TORCH_API
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define C10_MAX_THREADS_PER_BLOCK(threads) ((threads) <= 1024 ? (threads) : 256)
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads))
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads), blocks)
#define CUDA_KERNEL_ASSERT(...) assert((__VA_ARGS__));
#define CUDA_KERNEL_ASSERT_MSG(condition, message) assert(condition);
#define CUDA_KERNEL_ASSERT2(...) assert((__VA_ARGS__));
#define GPU_LAMBDA __host__ __device__

#include <warpdial/torch/math.cuh>
#include <warpdial/torch/numbers.cuh>
#include <warpdial/torch/tensors.cuh>

namespace at {
using namespace c10;
}
namespace torch {
using namespace at;

// A class that is registered with TorchScript may also hold types and constants that kernels use.
struct CustomClassHolder {};
}  // namespace torch
