// Everything that depends on the operating system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace warpdial {

/// A library loaded at run time. It stays loaded: NVIDIA's libraries keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Throws an Error with the loader's reason.
  explicit SharedLibrary(std::string name);

  template <typename Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

 private:
  void* find(const char* symbol) const;

  std::string name_;
  void* handle_;
};

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

/// Whether Qt has somewhere to put a window.
bool hasDisplay();

/// Where compiled kernels are kept, if the user has such a place.
std::optional<std::filesystem::path> cacheDirectory();

/// The C++ spelling of a mangled name; any other name is returned as it is.
std::string demangle(const std::string& name);

/// For work done in advance, which must not take a core from the window.
void lowerThreadPriority();

uint64_t peakResidentBytes();

}  // namespace warpdial
