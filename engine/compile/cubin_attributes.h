// The attributes that ptxas notes about a kernel in its cubin. nvdisasm lists them as EIATTR_….
#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/compile/kernel.h"

namespace warpdial {

enum class CubinAttribute : uint8_t {
  None = 0,
  ResizesRegisters = 0x54,  ///< EIATTR_REG_RECONFIG: ptxas has not ignored the kernel's `setmaxnreg`.
  Annotations = 0x55,
};

/// The contents of each attribute of that name. They are empty for one that is only a flag.
std::vector<std::string_view> cubinAttributes(const CompiledKernel& kernel, CubinAttribute name);

/// Takes a value off the front. Absent where there are too few bytes.
template <typename Value>
std::optional<Value> takeFromCubin(std::string_view& bytes) {
  if (bytes.size() < sizeof(Value)) return std::nullopt;
  Value value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace warpdial
