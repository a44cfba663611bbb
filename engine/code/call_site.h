// Where a program's host code made a call.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpdial {

struct StackFrame {
  std::string object{};  ///< The path of an executable or a shared library.
  uint64_t offset = 0;   ///< Of the return address, from where that file was loaded.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(object, offset);
  }
};

struct CallSite {
  std::string function{};            ///< "cudaMemcpy"
  std::vector<StackFrame> frames{};  ///< The innermost first.
  std::string file{};  ///< This and the line are known at once for a script, and later found from the frames.
  int line = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(function, frames, file, line);
  }
};

}  // namespace warpdial
