// The registers of a matrix instruction, which are too many for an op's own operands.
#pragma once

#include <span>

#include "engine/trace/op.h"

namespace warpdial::trace {

inline std::span<const Fragment> fragmentsOf(const Op& op, const Code& code) {
  if (op.fragments == 0) return {};
  return std::span(code.fragments).subspan(op.offset, op.fragments);
}

/// Visits the slots of the op's fragments that it writes, or else those that it reads.
template <typename Visit>
void forEachFragmentSlot(const Op& op, const Code& code, bool results, Visit visit) {
  for (const Fragment& fragment : fragmentsOf(op, code)) {
    if (fragment.isResult == results) std::ranges::for_each(fragment.registers, visit);
  }
}

}  // namespace warpdial::trace
