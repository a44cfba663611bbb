// Tells which array a register points into, where a function's own code shows that.
#pragma once

#include <unordered_map>

#include "engine/trace/observer.h"

namespace warpdial::trace {

class Roots {
 public:
  using Names = std::unordered_map<std::string_view, std::string_view>;

  explicit Roots(const ptx::Function& function);

  /// The variable that all of the register's values are derived from. Empty if there are several, and the name itself
  /// if there is none.
  std::string_view variableOf(std::string_view name) const;

  struct StackArray {
    std::string_view frame;  ///< The local variable that holds all of the function's arrays.
    Bounds bounds;           ///< From the start of that variable.
  };
  std::optional<StackArray> stackArrayOf(std::string_view name) const;

 private:
  Names roots_;  ///< That of an array on the stack is the register that first holds its address.
  std::map<std::string_view, uint64_t> stackOffsets_;  ///< By that register.
  const ptx::Variable* frame_ = nullptr;
};

}  // namespace warpdial::trace
