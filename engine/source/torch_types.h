// The layouts of PyTorch's types, with members that a user can set by name.
#pragma once

#include "engine/source/types.h"

namespace warpdial::source {

/// Works out the arguments of a template.
struct ArgumentResolver {
  std::function<std::optional<TypeInfo>(Tokens)> type;
  std::function<std::optional<int64_t>(Tokens)> value;
};

/// Absent for any other name. An accessor has the members `data`, `size0`, `size1`… and `stride0`, `stride1`…
std::optional<TypeInfo> describeTorchType(std::string_view name, const std::vector<Tokens>& arguments,
                                          const ArgumentResolver& resolver);

}  // namespace warpdial::source
