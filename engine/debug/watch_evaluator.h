// Works out a watched expression for one thread.
#pragma once

#include "engine/debug/watch_parser.h"

namespace warpdial::debug {

/// All that an expression can see.
class WatchContext : public ThreadMemory {
 public:
  virtual Object objectNamed(const std::string& name) const = 0;
};

/// Where a part that it needs has no value, the result has none either, for the same reason. Fails where an operator
/// does not suit its operands.
Object evaluateWatch(const WatchNode& node, const WatchContext& context, PointerTypes& pointers);

}  // namespace warpdial::debug
