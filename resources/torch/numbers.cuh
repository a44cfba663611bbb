// PyTorch's element types, and the types that sums of them are kept in.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define WARPDIAL_INLINE __host__ __device__ __forceinline__

namespace c10 {

// With a float or a double, the result has that type. With an integer, it stays a 16-bit float.
#define WARPDIAL_MIXED(op, Result, Other, Wide)                                             \
  friend WARPDIAL_INLINE Result operator op(Self a, Other b) { return Wide(a) op Wide(b); } \
  friend WARPDIAL_INLINE Result operator op(Other a, Self b) { return Wide(a) op Wide(b); }
#define WARPDIAL_BINARY(op, Narrow, Single, Double)                                          \
  friend WARPDIAL_INLINE Narrow operator op(Self a, Self b) { return float(a) op float(b); } \
  WARPDIAL_MIXED(op, Single, float, float)                                                   \
  WARPDIAL_MIXED(op, Double, double, double)                                                 \
  WARPDIAL_MIXED(op, Narrow, int, float)                                                     \
  WARPDIAL_MIXED(op, Narrow, unsigned, float)                                                \
  WARPDIAL_MIXED(op, Narrow, long, float)                                                    \
  WARPDIAL_MIXED(op, Narrow, long long, float)
#define WARPDIAL_ARITHMETIC(op, assign)    \
  WARPDIAL_BINARY(op, Self, float, double) \
  friend WARPDIAL_INLINE Self& operator assign(Self& a, const Self& b) { return a = a op b; }
#define WARPDIAL_COMPARISON(op) WARPDIAL_BINARY(op, bool, bool, bool)

// All arithmetic on the 16-bit floats goes through `float`.
template <class Self>
struct WarpdialOperators {
  // clang-format off
  WARPDIAL_ARITHMETIC(+, +=) WARPDIAL_ARITHMETIC(-, -=) WARPDIAL_ARITHMETIC(*, *=) WARPDIAL_ARITHMETIC(/, /=)
  WARPDIAL_COMPARISON(<) WARPDIAL_COMPARISON(<=) WARPDIAL_COMPARISON(==)
  WARPDIAL_COMPARISON(>) WARPDIAL_COMPARISON(>=) WARPDIAL_COMPARISON(!=)
  friend WARPDIAL_INLINE Self operator-(Self a) { return -float(a); }
  // clang-format on
};

#define WARPDIAL_SMALL_FLOAT(Name, Cuda, toBits, fromBits, narrow, widen)         \
  struct alignas(2) Name : WarpdialOperators<Name> {                              \
    typedef Cuda Native;                                                          \
    struct from_bits_t {};                                                        \
    unsigned short x;                                                             \
    Name() = default;                                                             \
    WARPDIAL_INLINE constexpr Name(unsigned short bits, from_bits_t) : x(bits) {} \
    WARPDIAL_INLINE Name(float value) : x(toBits(narrow(value))) {}               \
    WARPDIAL_INLINE Name(const Cuda& value) : x(toBits(value)) {}                 \
    WARPDIAL_INLINE operator float() const { return widen(fromBits(x)); }         \
    WARPDIAL_INLINE operator Cuda() const { return fromBits(x); }                 \
    static WARPDIAL_INLINE constexpr from_bits_t from_bits() { return {}; }       \
  }
WARPDIAL_SMALL_FLOAT(Half, __half, __half_as_ushort, __ushort_as_half, __float2half, __half2float);
WARPDIAL_SMALL_FLOAT(BFloat16, __nv_bfloat16, __bfloat16_as_ushort, __ushort_as_bfloat16, __float2bfloat16,
                     __bfloat162float);

template <class T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  T real_ = T(0);
  T imag_ = T(0);

  complex() = default;
  WARPDIAL_INLINE constexpr complex(const T& re, const T& im = T()) : real_(re), imag_(im) {}
  WARPDIAL_INLINE constexpr T real() const { return real_; }
  WARPDIAL_INLINE constexpr T imag() const { return imag_; }
  WARPDIAL_INLINE void real(T value) { real_ = value; }
  WARPDIAL_INLINE void imag(T value) { imag_ = value; }
  friend WARPDIAL_INLINE complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  friend WARPDIAL_INLINE complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  friend WARPDIAL_INLINE complex operator-(complex a, complex b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }
  friend WARPDIAL_INLINE complex operator*(complex a, T b) { return {a.real_ * b, a.imag_ * b}; }
  friend WARPDIAL_INLINE complex operator*(T a, complex b) { return b * a; }
  friend WARPDIAL_INLINE complex operator/(complex a, T b) { return {a.real_ / b, a.imag_ / b}; }
  friend WARPDIAL_INLINE complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend WARPDIAL_INLINE complex operator/(complex a, complex b) {
    return a * complex(b.real_, -b.imag_) / (b.real_ * b.real_ + b.imag_ * b.imag_);
  }
  friend WARPDIAL_INLINE complex& operator+=(complex& a, complex b) { return a = a + b; }
  friend WARPDIAL_INLINE complex& operator-=(complex& a, complex b) { return a = a - b; }
  friend WARPDIAL_INLINE complex& operator*=(complex& a, complex b) { return a = a * b; }
  friend WARPDIAL_INLINE bool operator==(complex a, complex b) { return a.real_ == b.real_ && a.imag_ == b.imag_; }
};

template <class T, unsigned short Largest, unsigned short Smallest, unsigned short Epsilon, int Digits>
struct WarpdialLimits : std::numeric_limits<float> {
  static constexpr int digits = Digits;
  static WARPDIAL_INLINE constexpr T min() { return T(Smallest, T::from_bits()); }
  static WARPDIAL_INLINE constexpr T max() { return T(Largest, T::from_bits()); }
  static WARPDIAL_INLINE constexpr T lowest() { return T(0x8000 | Largest, T::from_bits()); }
  static WARPDIAL_INLINE constexpr T epsilon() { return T(Epsilon, T::from_bits()); }
  static WARPDIAL_INLINE constexpr T infinity() { return T(Largest + 1, T::from_bits()); }
  static WARPDIAL_INLINE constexpr T quiet_NaN() { return T(0x7FFF, T::from_bits()); }
};

}  // namespace c10

// Under NVRTC, std::numeric_limits is the toolkit's.
#ifdef __CUDACC_RTC__
namespace cuda {
#endif
namespace std {
template <>
class numeric_limits<c10::Half> : public c10::WarpdialLimits<c10::Half, 0x7BFF, 0x0400, 0x1400, 11> {};
template <>
class numeric_limits<c10::BFloat16> : public c10::WarpdialLimits<c10::BFloat16, 0x7F7F, 0x0080, 0x3C00, 8> {};
}  // namespace std
#ifdef __CUDACC_RTC__
}
#endif

namespace at {

// The 16-bit floats are told by their size: to name them would bring the toolkit's slow headers into every kernel.
template <class T>
struct OpMathType {
  using type = typename std::conditional<std::is_class<T>::value && sizeof(T) <= 2, float, T>::type;
};
template <class T>
using opmath_type = typename OpMathType<T>::type;

template <class T, bool IsCuda>
struct AccumulateType {
  using type = typename std::conditional<std::is_integral<T>::value && !std::is_same<T, bool>::value, int64_t,
                                         opmath_type<T>>::type;
};
template <class T, bool IsCuda>
using acc_type = typename AccumulateType<T, IsCuda>::type;

template <class T>
struct numeric_limits {
  using Limits = std::numeric_limits<T>;
  static WARPDIAL_INLINE T lowest() { return Limits::lowest(); }
  static WARPDIAL_INLINE T max() { return Limits::max(); }
  static WARPDIAL_INLINE T lower_bound() { return Limits::has_infinity ? T(-Limits::infinity()) : lowest(); }
  static WARPDIAL_INLINE T upper_bound() { return Limits::has_infinity ? Limits::infinity() : max(); }
};

}  // namespace at
