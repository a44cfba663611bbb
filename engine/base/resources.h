// Files built into the program, so that it runs with the checkout gone.
#pragma once

#include <span>
#include <string_view>

namespace warpdial {

struct Resource {
  std::string_view path;  ///< From the top of the source tree.
  std::string_view contents;
};

/// Defined in a file that the build generates.
std::span<const Resource> allResources();

/// Empty where there is no such file.
inline std::string_view resource(std::string_view path) {
  for (const Resource& entry : allResources()) {
    if (entry.path == path) return entry.contents;
  }
  return {};
}

}  // namespace warpdial
