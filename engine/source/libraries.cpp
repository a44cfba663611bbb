#include "engine/source/libraries.h"

#include <fmt/core.h>

namespace warpdial::source {

/// A header that device code can use. Some take a second to compile, so each is included only where it is called for.
struct DeviceHeader {
  std::string_view includes;  ///< The start of the names that the program may include it by.
  std::string_view triggers;  ///< Parts of the names that call for it; with a `=`, whole names.
  std::string_view added;     ///< What is included for the program, in case only some host header did so.
};

namespace {

constexpr std::array<DeviceHeader, 26> kDeviceHeaders{{
    {.includes = "cuda_fp16",
     .triggers = "=half =half2 __half 2half =make_half2 __hadd __hmul __hfma",
     .added = "cuda_fp16.h"},
    {.includes = "cuda_bf16", .triggers = "bfloat16", .added = "cuda_bf16.h"},
    {.includes = "cuda_fp8", .triggers = "_fp8", .added = "cuda_fp8.h"},
    {.includes = "cuda_fp4", .triggers = "_fp4", .added = ""},
    {.includes = "mma.h", .triggers = "=wmma =nvcuda _matrix_sync =fill_fragment =mma_sync", .added = "mma.h"},
    {.includes = "cooperative_groups",
     .triggers = "=cooperative_groups =thread_block =this_thread_block =this_grid =thread_group =tiled_partition "
                 "=coalesced_threads",
     .added = ""},
    {.includes = "", .triggers = "=cooperative_groups", .added = "cooperative_groups.h"},
    {.includes = "cuda_pipeline", .triggers = "__pipeline_", .added = ""},
    {.includes = "cuda_awbarrier", .triggers = "__mbarrier_ =awbarrier", .added = ""},
    {.includes = "curand_", .triggers = "curand", .added = ""},
    {.includes = "cuComplex",
     .triggers = "cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex",
     .added = "cuComplex.h"},
    {.includes = "math_constants", .triggers = "CUDART_", .added = "math_constants.h"},
    {.includes = "cub/",
     .triggers =
         "=cub =BlockReduce =WarpReduce =BlockScan =WarpScan =BlockLoad =BlockStore =BlockExchange =BlockHistogram "
         "=BlockRadixSort =BlockMergeSort",
     .added = ""},
    {.includes = "thrust/", .triggers = "=thrust", .added = ""},
    {.includes = "cuda/", .triggers = "=cuda", .added = ""},
    {.includes = "", .triggers = "=numeric_limits", .added = "cuda/std/limits"},
    {.includes = "",
     .triggers = "is_ enable_if conditional _constant =true_type =false_type remove_ decay make_signed make_unsigned "
                 "aligned_storage "
                 "common_type underlying_type invoke_result =void_t alignment_of conjunction disjunction",
     .added = "cuda/std/type_traits"},
    {.includes = "", .triggers = "=array", .added = "cuda/std/array"},
    {.includes = "", .triggers = "=atomic =atomic_int =atomic_uint", .added = "cuda/std/atomic"},
    {.includes = "", .triggers = "=complex", .added = "cuda/std/complex"},
    {.includes = "",
     .triggers = "=pair =forward =move =swap =make_pair =declval _sequence =exchange",
     .added = "cuda/std/utility"},
    {.includes = "", .triggers = "tuple =tie =apply", .added = "cuda/std/tuple"},
    {.includes = "", .triggers = "=optional =nullopt", .added = "cuda/std/optional"},
    {.includes = "", .triggers = "=plus =minus =multiplies =less =greater =equal_to", .added = "cuda/std/functional"},
    {.includes = "",
     .triggers = "int8_t int16_t int32_t int64_t intptr_t INT8_ INT16_ INT32_ INT64_ SIZE_MAX",
     .added = "stdint.h"},
    {.includes = "", .triggers = "FLT_M FLT_EPSILON DBL_M DBL_EPSILON", .added = "float.h"},
}};

bool matchesTrigger(std::string_view name, std::string_view trigger) {
  if (trigger[0] == '=') return name == trigger.substr(1);
  return name.find(trigger) != std::string_view::npos;
}

const DeviceHeader* headerFor(std::string_view include) {
  return std::ranges::find_if(kDeviceHeaders, [&](const DeviceHeader& own) {
    return !own.includes.empty() && include.starts_with(own.includes);
  });
}

}  // namespace

Libraries::Libraries(const Unit& unit, const std::set<const Declaration*>& needed, HostHeaders host)
    : unit_(unit), needed_(needed), host_(host) {
  for (const Token& token : tokenise(unit.program().kernel)) names_.emplace(token.text);
  for (const Declaration& declaration : unit.declarations()) {
    if (!needed.empty() && !needed.contains(&declaration)) continue;
    const Tokens tokens = declaration.tokens;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens[at].isName()) continue;
      names_.emplace(tokens[at].text);
      if (tokens[at - 1] == "::" && tokens[at - 2] == "std") standardNames_.emplace(tokens[at].text);
    }
  }
}

bool Libraries::isCalledFor(const DeviceHeader& header) const {
  const auto& names = header.added.starts_with("cuda/std") ? standardNames_ : names_;
  return std::ranges::any_of(split(header.triggers, ' '), [&](std::string_view trigger) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return matchesTrigger(name, trigger) &&
             (&names == &standardNames_ ||
              std::ranges::none_of(unit_.named(name), [&](const Declaration* own) { return needed_.contains(own); }));
    });
  });
}

bool Libraries::lacks(std::string_view name) const {
  const auto standsIn = [&](const Declaration* one) { return unit_.isInStandIn(one->tokens[0]); };
  return names_.contains(name) && std::ranges::all_of(unit_.named(name), standsIn);
}

bool Libraries::includes(std::string_view ending) const {
  return std::ranges::any_of(unit_.text().includes,
                             [&](const Include& include) { return !include.target && include.name.ends_with(ending); });
}

/// CUB's whole header has host code, and takes seconds. The preamble has the parts that are called for.
bool Libraries::keeps(std::string_view include) const {
  const DeviceHeader* header = headerFor(include);
  if (header != kDeviceHeaders.end())
    return isCalledFor(*header) && (include != "cub/cub.cuh" || host_ == HostHeaders::Kept);
  if (host_ == HostHeaders::CalledFor) return mayUseHostHeader(include);
  return host_ == HostHeaders::Kept;
}

/// The C++ library's headers take nvcc the most time, and those of cuBLAS and its like may not be installed.
bool Libraries::mayUseHostHeader(std::string_view include) const {
  for (const std::string_view library : {"cublas", "cufft", "curand", "cusolver", "cusparse", "cuda_profiler", "omp"}) {
    if (include.starts_with(library))
      return std::ranges::any_of(names_, [&](const std::string& name) { return name.starts_with(library); });
  }
  const bool isOfCpp = include.starts_with("bits/") || include.find('.') == std::string_view::npos;
  const bool isOfC = include.starts_with('c') && include != "chrono" && include != "complex";
  return !isOfCpp || isOfC || !standardNames_.empty();
}

std::optional<bool> Libraries::usesNamespace(std::string_view name) const {
  for (const DeviceHeader& header : kDeviceHeaders) {
    if (std::ranges::count(split(header.triggers, ' '), '=' + std::string(name)) > 0) return isCalledFor(header);
  }
  return std::nullopt;
}

bool Libraries::mayNeedHostHeaders() const {
  return !standardNames_.empty() || names_.contains("thrust") || names_.contains("cub") || names_.contains("cuda");
}

std::string Libraries::partsOfCub() const {
  constexpr std::string_view kParts =
      "BlockAdjacentDifference BlockDiscontinuity BlockExchange BlockHistogram BlockLoad BlockMergeSort "
      "BlockRadixRank BlockRadixSort BlockReduce BlockScan BlockStore ThreadLoad ThreadReduce ThreadStore "
      "WarpExchange WarpLoad WarpMergeSort WarpReduce WarpScan WarpStore";
  std::string text = "#include <cub/thread/thread_operators.cuh>\n#include <cub/util_ptx.cuh>\n";
  for (const std::string_view part : split(kParts, ' ')) {
    if (!names_.contains(part)) continue;
    std::string file;
    for (const char letter : part) {
      if (letter < 'a') file += '_';
      file += static_cast<char>(letter | 0x20);
    }
    text += fmt::format("#include <cub/{}/{}.cuh>\n", split(file, '_')[1], file.substr(1));
  }
  // CUDA 13 dropped these.
  for (const auto& [name, now] : {std::pair("Sum", "std::plus"), {"Max", "maximum"}, {"Min", "minimum"}}) {
    if (lacks(name))
      text +=
          fmt::format("#if CUB_VERSION >= 300000\nnamespace cub {{ using {} = ::cuda::{}<>; }}\n#endif\n", name, now);
  }
  return text;
}

/// Macros for `register` and the warp functions with no `_sync`. Textbooks use them, and the compiler has dropped them.
std::string Libraries::oldSpellings() const {
  std::string text;
  if (names_.contains("register")) text += "#define register\n";
  for (const char* name : {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"}) {
    if (lacks(name)) text += fmt::format("#define {0}(...) {0}_sync(__activemask(), __VA_ARGS__)\n", name);
  }
  return text;
}

/// Definitions that replace what nvcc would get from the host's headers.
std::string Libraries::standIns() const {
  std::string text;
  if (names_.contains("cufftComplex") || names_.contains("cufftDoubleComplex") || names_.contains("cufftReal"))
    text += "#define cufftComplex float2\n#define cufftDoubleComplex double2\n#define cufftReal float\n";
  if (names_.contains("__asm__") || names_.contains("__asm")) text += "#define __asm__ asm\n#define __asm asm\n";
  if (names_.contains("__volatile__")) text += "#define __volatile__ volatile\n";
  if (lacks("CUtensorMap") || lacks("CUtensorMap_st")) text += "#include <cuda.h>\n";
  if (lacks("CUtexObject")) text += "typedef unsigned long long CUtexObject;\n";
  // NVRTC finds pow(x, 2.0) ambiguous for a float x. Only a template leaves the calls with other types as they were.
  const std::string mixed =
      "template <class, class> struct WarpdialMixed {};\n"
      "template <> struct WarpdialMixed<float, double> { typedef double Type; };\n"
      "template <> struct WarpdialMixed<double, float> { typedef double Type; };\n";
  for (const char* name : {"pow", "fmin", "fmax", "fmod", "atan2", "hypot", "copysign"}) {
    if (!lacks(name)) continue;
    if (text.find(mixed) == std::string::npos) text += mixed;
    text += fmt::format(
        "template <class T, class U> typename WarpdialMixed<T, U>::Type {0}(T x, U y) {{ return {0}(double(x), "
        "double(y)); }}\nnamespace std {{ using ::{0}; }}\n",
        name);
  }
  if (standardNames_.contains("min") || standardNames_.contains("max") || standardNames_.contains("initializer_list"))
    text += "#include <warpdial-lists.h>\n";
  constexpr std::string_view kOfIntegers = "template <class T, class... U, class = decltype(T() % 1)> double";
  for (const char* name : {"ceil", "floor", "round", "sqrt", "exp", "log", "log2", "fabs", "sin", "cos", "pow"}) {
    if (lacks(name))
      text += fmt::format(
          "{1} {0}(T x, U... y) {{ return {0}(double(x), double(y)...); }}\nnamespace std {{ using ::{0}; }}\n", name,
          kOfIntegers);
  }

  return text;
}

std::string Libraries::preamble() const {
  std::string text;
  for (const DeviceHeader& header : kDeviceHeaders) {
    const bool standsIn = header.added.starts_with("cuda/std");
    if (header.added.empty() || (standsIn && host_ != HostHeaders::Dropped) || !isCalledFor(header)) continue;
    text += fmt::format("#include <{}>\n", header.added);
    if (standsIn) text += "namespace std { using namespace ::cuda::std; }\n";
  }
  if (host_ == HostHeaders::Dropped) text += standIns();
  // NVRTC's prelude has these. The file may have had them from a header that is left out.
  if (host_ != HostHeaders::Dropped) text += "#include <assert.h>\n#include <limits.h>\n#include <stdio.h>\n";
  if (host_ != HostHeaders::Kept && includes("cub/cub.cuh") && isCalledFor(*headerFor("cub/"))) text += partsOfCub();
  if (includes("helper_math.h")) text += "#include \"warpdial-vectors.h\"\n";
  return text + oldSpellings();
}

}  // namespace warpdial::source
