#include "engine/compile/shim_headers.h"

#include <vector>

namespace warpdial {
namespace {

constexpr const char* kPrelude = R"(#pragma once
#ifndef NULL
#define NULL 0
#endif
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_2_SQRTPI 1.12837916709551257390
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.4426950408889634074
#define RAND_MAX 2147483647
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#define SHRT_MIN (-32768)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#define CUDA_VERSION CUDART_VERSION
#define __linux__ 1
#define CLOCKS_PER_SEC 1000000L
#define LONG_MIN (-LONG_MAX - 1)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define M_LOG10E 0.43429448190325182765
namespace std {
using ::size_t; using ::ptrdiff_t; using ::printf; using ::memcpy; using ::memset;
using ::abs; using ::fabs; using ::sqrt; using ::exp; using ::log; using ::pow; using ::sin; using ::cos; using ::tan; using ::tanh;
using ::floor; using ::ceil; using ::round; using ::fmin; using ::fmax; using ::fma; using ::log2; using ::exp2;
using ::isnan; using ::isinf; using ::isfinite; using ::atan; using ::atan2; using ::acos; using ::asin; using ::erf; using ::fmod;
using ::nearbyint; using ::rint; using ::lrint; using ::lround; using ::trunc; using ::copysign; using ::signbit; using ::hypot;
using ::cbrt; using ::log10; using ::log1p; using ::expm1; using ::sinh; using ::cosh; using ::erfc; using ::lgamma; using ::ldexp;
using ::frexp; using ::sqrtf; using ::expf; using ::logf; using ::powf; using ::fabsf; using ::fmaxf; using ::fminf;
template <class A, class B> constexpr auto min(A a, B b) -> decltype(A() + B()) { return b < a ? b : a; }
template <class A, class B> constexpr auto max(A a, B b) -> decltype(A() + B()) { return a < b ? b : a; }
template <class T> constexpr T clamp(T a, T low, T high) { return a < low ? low : high < a ? high : a; }
using ::llround; using ::llrint; using ::modf; using ::remainder; using ::asinh; using ::acosh; using ::atanh; using ::tgamma;
using ::nextafter; using ::floorf; using ::ceilf; using ::roundf; using ::sinf; using ::cosf; using ::tanhf; using ::log2f;
using ::fmaf; using ::tanf; using ::asinf; using ::acosf; using ::atanf; using ::atan2f; using ::sinhf; using ::coshf; using ::exp2f;
using ::expm1f; using ::log10f; using ::log1pf; using ::cbrtf; using ::hypotf; using ::erff; using ::erfcf; using ::fmodf; using ::truncf;
using ::rintf; using ::lrintf; using ::lroundf; using ::nearbyintf; using ::copysignf; using ::ldexpf; using ::frexpf; using ::modff;
using ::fdim; using ::fdimf; using ::scalbn; using ::scalbnf; using ::logb; using ::ilogb; using ::labs; using ::llabs;
using nullptr_t = decltype(nullptr);
}
typedef unsigned long ulong;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
)";

// The 64-bit types are `long long`, as the toolkit's own headers have them under NVRTC.
constexpr const char* kStdint = R"(#pragma once
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define SIZE_MAX 18446744073709551615UL
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define INT64_MIN (-INT64_MAX - 1)
#define INT16_MIN (-32768)
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT64_C(x) x##LL
#define UINT64_C(x) x##ULL
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t; using ::size_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
}
)";

constexpr const char* kFloat = R"(#pragma once
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
)";

// All that a kernel can use of the driver's header.
constexpr const char* kDriverTypes = R"(#pragma once
struct alignas(128) CUtensorMap_st { unsigned long long opaque[16]; };
typedef struct CUtensorMap_st CUtensorMap;
)";

// std::min and std::max of a list. NVRTC has std::initializer_list built in.
constexpr const char* kLists = R"(#pragma once
namespace std {
template <class T> constexpr T min(initializer_list<T> all, size_t from = 0) {
  return from + 1 == all.size() ? all.begin()[from] : min(all.begin()[from], min(all, from + 1));
}
template <class T> constexpr T max(initializer_list<T> all, size_t from = 0) {
  return from + 1 == all.size() ? all.begin()[from] : max(all.begin()[from], max(all, from + 1));
}
}
)";

// Many programs include the CUDA samples' helper_math.h and do not ship it. This is what they ask of it: arithmetic on
// vectors, one element at a time. All are templates, so that a program's own overloads come first.
constexpr const char* kVectors = R"(#pragma once
namespace warpdial_vectors {
template <class V> struct Of {};
#define WARPDIAL_VECTOR(V, E, N) template <> struct Of<V> { typedef V Vector; typedef E Element; enum { size = N }; };
#define WARPDIAL_VECTORS(E) WARPDIAL_VECTOR(E##2, E, 2) WARPDIAL_VECTOR(E##3, E, 3) WARPDIAL_VECTOR(E##4, E, 4)
WARPDIAL_VECTORS(float) WARPDIAL_VECTORS(int) WARPDIAL_VECTORS(uint)
template <class V> using Vector = typename Of<V>::Vector;
template <class V> using Element = typename Of<V>::Element;
template <class V> __host__ __device__ Element<V> at(V v, int i, int = 0) { return i < Of<V>::size ? (&v.x)[i] : 0; }
template <class S> __host__ __device__ auto at(S s, long, decltype(s * 1.0) = 0) -> decltype(+s) { return s; }
template <class V, class F> __host__ __device__ V build(F f) {
  V v;
  for (int i = 0; i < Of<V>::size; ++i) (&v.x)[i] = f(i);
  return v;
}
}
#define WARPDIAL_V warpdial_vectors::Vector<V>
#define WARPDIAL_E warpdial_vectors::Element<V>
#define WARPDIAL_AT(v) warpdial_vectors::at(v, i)
#define WARPDIAL_EACH(V, value) { return warpdial_vectors::build<V>([&](int i) { return value; }); }
#define WARPDIAL_OPERATOR(op) \
  template <class V> __host__ __device__ WARPDIAL_V operator op(V a, V b) WARPDIAL_EACH(V, WARPDIAL_AT(a) op WARPDIAL_AT(b)) \
  template <class V> __host__ __device__ V operator op(V a, WARPDIAL_E b) WARPDIAL_EACH(V, WARPDIAL_AT(a) op b) \
  template <class V> __host__ __device__ V operator op(WARPDIAL_E a, V b) WARPDIAL_EACH(V, a op WARPDIAL_AT(b)) \
  template <class V> __host__ __device__ void operator op##=(V& a, WARPDIAL_V b) { a = a op b; } \
  template <class V> __host__ __device__ void operator op##=(V& a, WARPDIAL_E b) { a = a op b; }
WARPDIAL_OPERATOR(+) WARPDIAL_OPERATOR(-) WARPDIAL_OPERATOR(*) WARPDIAL_OPERATOR(/)
template <class V> __host__ __device__ WARPDIAL_V operator-(V a) WARPDIAL_EACH(V, -WARPDIAL_AT(a))
#define WARPDIAL_MAKE(V) template <class S> __host__ __device__ V make_##V(S from) WARPDIAL_EACH(V, WARPDIAL_AT(from))
#define WARPDIAL_MAKES(E) WARPDIAL_MAKE(E##2) WARPDIAL_MAKE(E##3) WARPDIAL_MAKE(E##4) \
  template <class = void> __host__ __device__ E##3 make_##E##3(E##2 v, E z) { return {v.x, v.y, z}; } \
  template <class = void> __host__ __device__ E##4 make_##E##4(E##3 v, E w) { return {v.x, v.y, v.z, w}; }
WARPDIAL_MAKES(float) WARPDIAL_MAKES(int) WARPDIAL_MAKES(uint)
#define WARPDIAL_ONE(f) template <class V> __host__ __device__ WARPDIAL_V f(V a) WARPDIAL_EACH(V, f(WARPDIAL_AT(a)))
#define WARPDIAL_TWO(f) template <class V> __host__ __device__ WARPDIAL_V f(V a, V b) WARPDIAL_EACH(V, f(WARPDIAL_AT(a), WARPDIAL_AT(b)))
template <class = void> __host__ __device__ float fracf(float a) { return a - floorf(a); }
WARPDIAL_ONE(fabs) WARPDIAL_ONE(abs) WARPDIAL_ONE(floorf) WARPDIAL_ONE(fracf)
WARPDIAL_TWO(fminf) WARPDIAL_TWO(fmaxf) WARPDIAL_TWO(min) WARPDIAL_TWO(max) WARPDIAL_TWO(fmodf)
template <class T, class B> __host__ __device__ auto clamp(T a, B low, B high) -> decltype(T(max(low, min(a, high)))) { return max(low, min(a, high)); }
template <class V> __host__ __device__ V clamp(V a, WARPDIAL_E low, WARPDIAL_E high) WARPDIAL_EACH(V, max(low, min(WARPDIAL_AT(a), high)))
template <class T, class U> __host__ __device__ auto lerp(T a, U b, float t) -> decltype(a + t * (b - a)) { return a + t * (b - a); }
template <class V> __host__ __device__ WARPDIAL_E dot(V a, V b) {
  WARPDIAL_E sum = a.x * b.x;
  for (int i = 1; i < warpdial_vectors::Of<V>::size; ++i) sum += WARPDIAL_AT(a) * WARPDIAL_AT(b);
  return sum;
}
template <class V> __host__ __device__ WARPDIAL_E length(V a) { return sqrtf(dot(a, a)); }
template <class V> __host__ __device__ WARPDIAL_V normalize(V a) { return a * rsqrtf(dot(a, a)); }
template <class V> __host__ __device__ WARPDIAL_V reflect(V a, V normal) { return a - 2 * dot(normal, a) * normal; }
template <class V> __host__ __device__ WARPDIAL_V cross(V a, V b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
)";

}  // namespace

std::span<const ShimHeader> shimHeaders() {
  static const std::vector<ShimHeader> headers = [] {
    std::vector<ShimHeader> all{{.name = kPreludeName.data(), .text = kPrelude},
                                {.name = "stdint.h", .text = kStdint},
                                {.name = "cstdint", .text = "#include <stdint.h>\n"},
                                {.name = "inttypes.h", .text = "#include <stdint.h>\n"},
                                {.name = "float.h", .text = kFloat},
                                {.name = "cfloat", .text = "#include <float.h>\n"},
                                {.name = "cuda.h", .text = kDriverTypes},
                                {.name = "warpdial-lists.h", .text = kLists},
                                {.name = kVectorsName.data(), .text = kVectors}};
    // NVRTC has built in all that device code can use of these.
    for (const char* name : {"assert.h", "cassert", "climits", "cmath", "cstddef", "cstdio", "cstdlib", "cstring",
                             "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "iostream",
                             "limits.h", "math.h", "stddef.h", "stdio.h", "stdlib.h", "string.h", "time.h"}) {
      all.push_back({.name = name, .text = "\n"});
    }
    return all;
  }();
  return headers;
}

}  // namespace warpdial
