// Finds the registers of a wgmma that are used before the wait for it.
//
// A register of PTX is only a name for a value, and compilers copy values about with `mov` for every loop and asm
// statement. So a copy is no use: it is in flight for as long as its original is. Nor is it a fault to give an
// accumulator's name to a new value.
#pragma once

#include <unordered_set>

#include "engine/trace/builder.h"

namespace warpdial::trace {

/// Adds an op after each instruction that names such a register. A function with no wgmma gets none.
class ProductWatch {
 public:
  explicit ProductWatch(const ptx::Function& function);

  /// For an instruction that has just been decoded.
  void addChecks(Builder& b) const;

 private:
  using RegisterNames = std::unordered_set<std::string_view>;

  RegisterNames accumulators_;  ///< With all that they are copied to.
  RegisterNames factors_;       ///< Those of A.
};

/// For a wgmma that is being issued: checks its registers of A, and notes that it holds those and its accumulators.
void holdProductRegisters(const Op& op, Warp& warp, LaneMask lanes);

}  // namespace warpdial::trace
