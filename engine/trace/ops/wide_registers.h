// Registers of 128 bits. Each takes two slots, as if it were a vector of two double words.
#pragma once

#include "engine/trace/builder.h"

namespace warpdial::trace {

/// As elementsOf, but in a `.b128` instruction a register gives its two halves.
inline std::vector<ptx::Operand> partsOf(const Builder& b, const ptx::Operand& operand) {
  const auto elements = elementsOf(operand);
  std::vector<ptx::Operand> parts(elements.begin(), elements.end());
  if (parts.size() == 1 && b.instruction().has("b128") && !parts[0].isLiteral()) {
    parts.push_back(parts[0]);
    parts.back().name += "#high";
  }
  return parts;
}

/// Takes an access's vector and its type, into Op::count and Op::type.
inline void takeElements(Builder& b, Op& op) {
  if (b.take("b128")) {
    op.count = 2;
    op.type = ptx::Type::B64;
    return;
  }
  if (const auto vector = b.takeOneOf({"v2", "v4", "v8"})) op.count = static_cast<uint8_t>(2 << *vector);
  op.type = b.takeType();
}

}  // namespace warpdial::trace
