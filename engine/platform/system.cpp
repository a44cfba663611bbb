#include "engine/platform/system.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "engine/base/error.h"
#include "engine/base/text.h"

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

void prepareProcess() { std::signal(SIGXFSZ, SIG_IGN); }

void useNeutralNumbers() { std::setlocale(LC_NUMERIC, "C"); }

std::vector<std::filesystem::path> foldersIn(const char* variable) {
  const std::string list = environmentVariable(variable).value_or("");
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : split(list, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

bool isInteractive() { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

std::string shellWord(const std::string& text) {
  const auto isPlain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./=,:+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return text;
  std::string quoted = "'";
  for (const char letter : text) {
    quoted += letter;
    if (letter == '\'') quoted += "\\''";  // The quote has ended the string: add an escaped one, and start again.
  }
  return quoted + '\'';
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

std::optional<std::filesystem::path> dataDirectory() {
  if (const auto shared = environmentVariable("XDG_DATA_HOME")) return std::filesystem::path(*shared) / "warpdial";
  if (const auto home = environmentVariable("HOME")) return std::filesystem::path(*home) / ".local/share/warpdial";
  return std::nullopt;
}

std::error_code flushToDisk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot flush, and that is no failure to write.
  const bool failed = file >= 0 && fsync(file) != 0 && errno != EINVAL && errno != ENOTSUP;
  std::error_code error;
  if (failed) error.assign(errno, std::generic_category());
  if (file >= 0) close(file);
  return error;
}

uint64_t heapBytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto usage = mallinfo2();
  return usage.uordblks + usage.hblkhd;
#else
  const auto usage = mallinfo();  // Its counts have 32 bits.
  return uint64_t{static_cast<uint32_t>(usage.uordblks)} + static_cast<uint32_t>(usage.hblkhd);
#endif
}

std::string demangle(const std::string& name) {
  // With -rdc, nvcc puts this before a static name, then a length, and that many letters between underscores.
  constexpr std::string_view kStatic = "__nv_static_";
  if (const size_t end = name.find('_', kStatic.size()); name.starts_with(kStatic) && end != std::string::npos) {
    const int64_t length = parseInteger(name.substr(kStatic.size(), end - kStatic.size())).value_or(0);
    if (length > 0 && end + length + 2 < name.size()) return demangle(name.substr(end + length + 2));
  }
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  if (!plain) return name;
  return plain.get();
}

// On Linux each thread has a nice value of its own.
void lowerThreadPriority() { setpriority(PRIO_PROCESS, 0, 10); }

uint64_t peakResidentBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace warpdial
