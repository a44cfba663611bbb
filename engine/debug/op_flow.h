// What one op means for the flow of values.
#pragma once

#include "engine/experiment/fill_rule.h"
#include "engine/trace/op.h"

namespace warpdial::debug {

struct OpFlow {
  enum class Kind : uint8_t {
    Nothing,
    Computes,  ///< Its results come from all its inputs.
    Selects,
    Loads,
    Stores,
    Updates,
    Copies,
    Shuffles,
    Reduces,  ///< Over the lanes of a warp.
    Enters,   ///< A recursive call.
    Leaves,
    Opaque,  ///< Its results have no lineage.
    Matrix   ///< Likewise, though they should.
  };

  Kind kind = Kind::Nothing;
  std::vector<trace::Slot> inputs{};
  std::vector<trace::Slot> results{};
  /// That of its result, where the instruction says more of it than its size. Shuffles and untyped arrays need this.
  std::optional<ElementType> type{};
};

OpFlow flowOf(const trace::Op& op, const trace::Code& code);

/// The lane that `lane` reads in a shuffle that is about to run.
unsigned shuffleSource(const trace::Op& op, const trace::Warp& warp, unsigned lane);

}  // namespace warpdial::debug
