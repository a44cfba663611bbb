#include "engine/compile/stand_ins.h"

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
#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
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
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()
#define SHRT_MIN (-32768)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#define CUDA_VERSION CUDART_VERSION
#define __linux__ 1
namespace std {
using ::size_t; using ::ptrdiff_t; using ::printf; using ::memcpy; using ::memset;
using ::abs; using ::fabs; using ::sqrt; using ::exp; using ::log; using ::pow; using ::sin; using ::cos; using ::tan; using ::tanh;
using ::floor; using ::ceil; using ::round; using ::fmin; using ::fmax; using ::fma; using ::min; using ::max; using ::log2; using ::exp2;
using ::isnan; using ::isinf; using ::isfinite; using ::atan; using ::atan2; using ::acos; using ::asin; using ::erf; using ::fmod;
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

}  // namespace

std::span<const StandIn> standInHeaders() {
  static const std::vector<StandIn> headers = [] {
    std::vector<StandIn> all{
        {kPreludeName.data(), kPrelude},         {"stdint.h", kStdint}, {"cstdint", "#include <stdint.h>\n"},
        {"inttypes.h", "#include <stdint.h>\n"}, {"float.h", kFloat},   {"cfloat", "#include <float.h>\n"}};
    // NVRTC has built in all that device code can use of these.
    for (const char* name : {"assert.h",
                             "cassert",
                             "climits",
                             "cmath",
                             "cstddef",
                             "cstdio",
                             "cstdlib",
                             "cstring",
                             "cuda.h",
                             "cuda_runtime.h",
                             "cuda_runtime_api.h",
                             "device_launch_parameters.h",
                             "iostream",
                             "limits.h",
                             "math.h",
                             "stddef.h",
                             "stdio.h",
                             "stdlib.h",
                             "string.h",
                             "time.h"}) {
      all.push_back({name, "\n"});
    }
    return all;
  }();
  return headers;
}

}  // namespace warpdial
