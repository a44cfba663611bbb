// The operating system's libraries, folders and measures. All that depends on the system is in this folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

/// Call at start-up. A write past the limit on file sizes then fails like any other, and does not end the process.
void prepareProcess();

/// Qt takes the C library's number format from the user's locale. This puts the decimal point back.
void useNeutralNumbers();

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

/// The folders that a variable such as PATH lists.
std::vector<std::filesystem::path> foldersIn(const char* variable);

/// Whether someone can answer a question on standard input.
bool isInteractive();

/// The text as one word of a command for the user's shell.
std::string shellWord(const std::string& text);

/// Whether Qt has somewhere to put a window.
bool hasDisplay();

/// Where compiled kernels are kept, if the user has such a place.
std::optional<std::filesystem::path> cacheDirectory();

/// Where this user's own kernels, NVRTC and unsaved edits are kept.
std::optional<std::filesystem::path> dataDirectory();

/// Waits until what was written to the file is on the disk.
std::error_code flushToDisk(const std::filesystem::path& path);

/// The C++ spelling of a mangled name; any other name is returned as it is.
std::string demangle(const std::string& name);

/// Lowers the calling thread's priority. It is for work done in advance, which must not take a core from the window.
void lowerThreadPriority();

uint64_t peakResidentBytes();
/// What the allocator has handed out and not had back.
uint64_t heapBytes();

}  // namespace warpdial
