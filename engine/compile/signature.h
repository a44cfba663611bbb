// A kernel's name and parameters as its author wrote them. PTX keeps neither.
#pragma once

#include <string>
#include <vector>

#include "engine/ptx/module.h"

namespace warpdial {

struct Parameter {
  enum class Kind : uint8_t { Pointer, Signed, Unsigned, Single, Double, Half, Bfloat, Aggregate };

  std::string name;  ///< Its position from 0, where the source gives no name.
  std::string type;  ///< For messages.
  Kind kind = Kind::Signed;
  uint64_t offset = 0;  ///< In the block of parameters.
  uint64_t bytes = 0;
};

/// "tiled<16>" for the mangled name of `void tiled<16>(float*)`.
std::string kernelName(const ptx::Function& entry);

std::vector<Parameter> describeParameters(const ptx::Function& entry, std::string_view source);

}  // namespace warpdial
