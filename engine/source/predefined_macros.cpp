#include "engine/source/predefined_macros.h"

#include <fmt/format.h>

namespace warpdial::source {
namespace {

struct Standard {
  int year = 0;
  std::string_view date;
  std::string_view features;  ///< The `__cpp_` macros that it adds or raises.
};

constexpr std::array kStandards{
    Standard{.year = 11,
             .date = "201103L",
             .features =
                 "alias_templates=200704 attributes=200809 constexpr=200704 decltype=200707 "
                 "delegating_constructors=200604 inheriting_constructors=201511 initializer_lists=200806 "
                 "lambdas=200907 nsdmi=200809 range_based_for=200907 raw_strings=200710 ref_qualifiers=200710 "
                 "rvalue_references=200610 static_assert=200410 unicode_characters=200704 unicode_literals=200710 "
                 "user_defined_literals=200809 variadic_templates=200704"},
    Standard{.year = 14,
             .date = "201402L",
             .features = "aggregate_nsdmi=201304 binary_literals=201304 constexpr=201304 decltype_auto=201304 "
                         "generic_lambdas=201304 init_captures=201304 return_type_deduction=201304 "
                         "variable_templates=201304"},
    Standard{.year = 17,
             .date = "201703L",
             .features =
                 "aggregate_bases=201603 aligned_new=201606 capture_star_this=201603 constexpr=201603 "
                 "deduction_guides=201703 fold_expressions=201603 guaranteed_copy_elision=201606 hex_float=201603 "
                 "if_constexpr=201606 inline_variables=201606 noexcept_function_type=201510 "
                 "nontype_template_args=201411 nontype_template_parameter_auto=201606 range_based_for=201603 "
                 "static_assert=201411 structured_bindings=201606 variadic_using=201611"},
    Standard{.year = 20,
             .date = "202002L",
             .features = "aggregate_paren_init=201902 char8_t=201811 concepts=202002 conditional_explicit=201806 "
                         "consteval=201811 constexpr=201907 constinit=201907 deduction_guides=201907 "
                         "designated_initializers=201707 generic_lambdas=201707 impl_three_way_comparison=201907 "
                         "init_captures=201803 nontype_template_args=201911 using_enum=201907"},
};

}  // namespace

std::map<std::string, std::string> predefinedMacros(const CompilerFlags& flags, Target target) {
  const std::string architecture = std::to_string(10 * target.architecture);
  const std::string version = std::to_string(target.cudaVersion);
  // NVRTC itself lacks __NVCC__, __linux__ and CUDA_VERSION. Warpdial adds them, as nvcc and its headers would.
  std::map<std::string, std::string> macros{{"__CUDACC__", "1"},
                                            {"__CUDACC_RTC__", "1"},
                                            {"__CUDACC_RTC_INT128__", "1"},
                                            {"__NVCC__", "1"},
                                            {"__linux__", "1"},
                                            {"__LP64__", "1"},
                                            {"__CUDA_ARCH__", architecture},
                                            {"__CUDA_ARCH_LIST__", architecture},
                                            {"__CUDACC_VER_MAJOR__", std::to_string(target.cudaVersion / 1000)},
                                            {"__CUDACC_VER_MINOR__", std::to_string(target.cudaVersion % 1000 / 10)},
                                            {"CUDART_VERSION", version},
                                            {"CUDA_VERSION", version},
                                            {"__USE_FAST_MATH__", flags.fastMath ? "1" : "0"}};

  if (flags.archSpecific && target.architecture >= 90) {
    macros[fmt::format("__CUDA_ARCH_FEAT_SM{}_ALL", target.architecture)] = "1";
    if (target.cudaVersion >= 12090)
      macros["__CUDA_ARCH_SPECIFIC__"] = macros["__CUDA_ARCH_FAMILY_SPECIFIC__"] = architecture;
  }
  for (const Standard& standard : kStandards) {
    if (standard.year > flags.standard) break;
    macros["__cplusplus"] = standard.date;
    for (const std::string_view feature : split(standard.features, ' ')) {
      const auto [name, date] = splitAssignment(feature, "a feature");
      macros["__cpp_" + name] = date + 'L';
    }
  }
  return macros;
}

void adaptToNvcc(std::map<std::string, std::string>& macros) {
  macros.erase("__CUDACC_RTC__");
  macros.erase("__CUDACC_RTC_INT128__");
  macros["__unix__"] = "1";
  macros["__SIZEOF_INT128__"] = "16";
  macros["__GNUC__"] = "12";  // Programs ask whether it is defined, or whether it is not ancient.
}

}  // namespace warpdial::source
