#include "engine/base/platform.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <sys/resource.h>

#include <cstdlib>
#include <memory>

#include "engine/base/error.h"

namespace warpdial {

SharedLibrary::SharedLibrary(std::string name) : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_LAZY)) {
  if (handle_ == nullptr) throw Error(dlerror());
}

void* SharedLibrary::find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) fail("{} is too old: it has no {}", name_, symbol);
  return address;
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == 0) return std::nullopt;
  return value;
}

bool hasDisplay() {
  return environmentVariable("DISPLAY") || environmentVariable("WAYLAND_DISPLAY") ||
         environmentVariable("QT_QPA_PLATFORM");
}

std::optional<std::filesystem::path> cacheDirectory() {
  if (const auto own = environmentVariable("WARPDIAL_CACHE")) return *own;
  if (const auto shared = environmentVariable("XDG_CACHE_HOME")) return std::filesystem::path(*shared) / "warpdial";
  if (const auto home = environmentVariable("HOME")) return std::filesystem::path(*home) / ".cache" / "warpdial";
  return std::nullopt;
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : name;
}

// On Linux each thread has a nice value of its own.
void lowerThreadPriority() { setpriority(PRIO_PROCESS, 0, 10); }

uint64_t peakResidentBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace warpdial
