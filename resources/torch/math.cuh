// PyTorch's small numeric helpers, and the state of its random numbers.
#pragma once

#include <warpdial/torch/numbers.cuh>

namespace c10 {
namespace cuda {
namespace compat {

// clang-format off
using ::abs; using ::ceil; using ::copysign; using ::exp; using ::floor; using ::log; using ::log1p; using ::max;
using ::min; using ::normcdf; using ::pow; using ::rsqrt; using ::sincos; using ::sqrt; using ::tan; using ::tanh;
// clang-format on

}  // namespace compat
}  // namespace cuda
}  // namespace c10

namespace at {

template <class T>
WARPDIAL_INLINE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}
template <class T>
WARPDIAL_INLINE constexpr T round_up(T a, T b) {
  return (a + b - 1) / b * b;
}
template <class T>
WARPDIAL_INLINE bool _isnan(T value) {
  return value != value;
}

// That of a launch outside a CUDA graph, which holds its seed and its offset by value.
struct PhiloxCudaState {
  struct Payload {
    uint64_t val;
  };

  Payload seed_;
  Payload offset_;
  uint64_t offset_intragraph_;
  bool captured_;
};

namespace cuda {

template <class T>
WARPDIAL_INLINE constexpr T ATenCeilDiv(T a, T b) {
  return (a + b - 1) / b;
}

namespace philox {
WARPDIAL_INLINE std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return std::tuple<uint64_t, uint64_t>(state.seed_.val, state.offset_.val);
}
}  // namespace philox
}  // namespace cuda

namespace native {
namespace memory {
template <class T, int Size>
struct alignas(sizeof(T) * Size) aligned_vector {
  T val[Size];
};
}  // namespace memory
}  // namespace native
}  // namespace at
