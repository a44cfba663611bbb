// Compiles a hot loop twice, and runs the copy with 256-bit vectors on a processor that has them.
#pragma once

namespace warpdial {

#ifdef __x86_64__
inline bool hasWideVectors() noexcept {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
#endif

template <auto Function>
struct Wide;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Wide<Function> {
#ifdef __x86_64__
  [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] static Result run(Arguments... arguments) {
    return Function(arguments...);
  }
  static auto choose() noexcept { return hasWideVectors() ? run : Function; }
#else
  static auto choose() noexcept { return Function; }
#endif
};

template <auto Function>
auto widest() noexcept {
  return Wide<Function>::choose();
}

}  // namespace warpdial
