// Reads a watched expression, which is in C's syntax, into a tree.
#pragma once

#include <functional>

#include "engine/debug/objects.h"

namespace warpdial::debug {

struct WatchNode {
  enum class Kind : uint8_t {
    Literal,  ///< `value`.
    Name,     ///< `text`.
    Member,   ///< `operands[0].text`. The parser turns `p->x` into `(*p).x`.
    Unary,    ///< `text` is the operator, or "abs" or "sizeof".
    Binary,   ///< `text` is the operator, or "min" or "max".
    Index,    ///< `operands[0][operands[1]]`.
    Choice,   ///< `?:`
    Cast,     ///< To `value.type`.
  };

  Kind kind = Kind::Literal;
  std::string text{};
  Object value{};
  std::vector<WatchNode> operands{};
};

/// The types that expressions make, which must outlive their results.
class PointerTypes {
 public:
  const ptx::DataType& to(const ptx::DataType& target);

 private:
  std::map<const ptx::DataType*, ptx::DataType> types_;
};

/// Gives the source's own type of that name, or null.
using TypeFinder = std::function<const ptx::DataType*(std::string_view name)>;

/// Fails, with the cause, for what is no expression, or would change something.
WatchNode parseWatch(std::string_view text, const TypeFinder& findType, PointerTypes& pointers);

}  // namespace warpdial::debug
