// PyTorch's names for the warp functions, and its sums over a warp and a block.
#pragma once

#include <warpdial/torch/torch.cuh>

__device__ __forceinline__ unsigned ACTIVE_MASK() { return __activemask(); }
__device__ __forceinline__ void WARP_SYNC(unsigned mask = ~0U) { __syncwarp(mask); }
__device__ __forceinline__ unsigned WARP_BALLOT(int predicate, unsigned mask = ~0U) {
  return __ballot_sync(mask, predicate);
}

// A 16-bit float is shuffled as a float, since it converts to two of the types that the toolkit takes.
#define WARPDIAL_SHUFFLE(name, builtIn)                                                             \
  template <class T>                                                                                \
  __device__ __forceinline__ T name(T value, int lane, int width = warpSize, unsigned mask = ~0U) { \
    return T(builtIn(mask, at::opmath_type<T>(value), lane, width));                                \
  }
// clang-format off
WARPDIAL_SHUFFLE(WARP_SHFL, __shfl_sync)
WARPDIAL_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
WARPDIAL_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
WARPDIAL_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)

template <class T> __device__ __forceinline__ T doLdg(const T* address) { return __ldg(address); }
// clang-format on

namespace at {
namespace native {
namespace cuda_utils {

constexpr int kCUDABlockReduceNumThreads = 512;

template <class T>
__device__ __forceinline__ T WarpReduceSum(T value) {
#pragma unroll
  for (int distance = C10_WARP_SIZE / 2; distance > 0; distance /= 2) value += WARP_SHFL_DOWN(value, distance);
  return value;
}

// Thread 0 gets the sum. `shared` has an element for each warp.
template <class T>
__device__ __forceinline__ T BlockReduceSum(T value, T* shared) {
  const int thread = threadIdx.x;
  value = WarpReduceSum(value);
  __syncthreads();
  if (thread % C10_WARP_SIZE == 0) shared[thread / C10_WARP_SIZE] = value;
  __syncthreads();
  value = thread < blockDim.x / C10_WARP_SIZE ? shared[thread] : T(0);
  return thread < C10_WARP_SIZE ? WarpReduceSum(value) : value;
}

}  // namespace cuda_utils
}  // namespace native
}  // namespace at
