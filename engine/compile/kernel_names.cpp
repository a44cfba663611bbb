#include "engine/compile/kernel_names.h"

namespace warpdial {

bool isLibraryKernel(std::string_view name) { return name.starts_with("thrust::") || name.starts_with("cub::"); }

std::string briefKernelName(const std::string& name) {
  constexpr size_t kLongest = 44;
  if (name.size() <= kLongest) return name;
  const size_t angle = name.find('<');
  std::string plain = name.substr(0, angle);
  if (const size_t scope = plain.rfind("::"); scope != std::string::npos) plain.erase(0, scope + 2);
  if (plain.size() > kLongest) plain = plain.substr(0, kLongest) + "…";
  if (angle != std::string::npos) plain += "<…>";
  return plain;
}

}  // namespace warpdial
