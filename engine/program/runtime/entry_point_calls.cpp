// The calls that find a function of the driver by its name.
#include <dlfcn.h>

#include <cctype>

#include "engine/program/runtime/driver.h"

namespace warpdial::runtime {
namespace {

// Libraries look up many functions that they never call. So each lacking one gets an address of its own, and stops the
// program only if it is called.
constexpr size_t kMostLackingEntries = 64;

struct LackingEntries {
  std::vector<std::string> names;
};

template <size_t kIndex>
CUresult lackingEntry() {
  const auto body = [] {
    const bool isShared = kIndex + 1 == kMostLackingEntries;
    lack(isShared ? "a call of the driver API" : lasting<LackingEntries>().names[kIndex]);
  };
  return driverCall(body, "A call of the driver API");
}

template <size_t... kIndices>
constexpr auto lackingEntries(std::index_sequence<kIndices...> /*indices*/) {
  return std::array{&lackingEntry<kIndices>...};
}

void* lackingEntryFor(const std::string& name) {
  constexpr auto kEntries = lackingEntries(std::make_index_sequence<kMostLackingEntries>());
  auto& names = lasting<LackingEntries>().names;
  const size_t index = std::ranges::find(names, name) - names.begin();
  if (index == names.size()) names.push_back(name);
  return reinterpret_cast<void*>(kEntries[std::min(index, kEntries.size() - 1)]);
}

/// Null for a name that cannot be one of the driver's.
void* entryPointOf(const std::string& name) {
  if (!name.starts_with("cu") || std::isupper(static_cast<unsigned char>(name[2])) == 0) return nullptr;
  static void* const library =
      dlopen(locate(reinterpret_cast<void*>(entryPointOf)).object.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  for (const char* suffix : {"_v4", "_v2", ""}) {
    if (void* function = dlsym(library, (name + suffix).c_str())) return function;
  }
  return lackingEntryFor(name);
}

/// The runtime and the driver number the results of a search alike.
template <typename Result>
void findEntryPoint(const char* name, void** function, Result* result) {
  given(function) = entryPointOf(&given(name));
  setIfGiven(result, static_cast<Result>(*function == nullptr ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
                                                              : CU_GET_PROC_ADDRESS_SUCCESS));
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

CUresult cuGetProcAddress(const char* name, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* result) {
  return driverCall([&] { findEntryPoint(name, function, result); });
}

WARPDIAL_EXPORT cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                                    cudaDriverEntryPointQueryResult* result) {
  return query([&] { findEntryPoint(name, function, result); });
}

WARPDIAL_EXPORT cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                                             unsigned long long /*flags*/,
                                                             cudaDriverEntryPointQueryResult* result) {
  return query([&] { findEntryPoint(name, function, result); });
}

WARPDIAL_EXPORT cudaError_t cudaGetDriverEntryPoint_ptsz(const char* name, void** function,
                                                         unsigned long long /*flags*/,
                                                         cudaDriverEntryPointQueryResult* result) {
  return query([&] { findEntryPoint(name, function, result); });
}

WARPDIAL_EXPORT cudaError_t cudaGetDriverEntryPointByVersion_ptsz(const char* name, void** function, unsigned version,
                                                                  unsigned long long flags,
                                                                  cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPointByVersion(name, function, version, flags, result);
}

}  // extern "C"
