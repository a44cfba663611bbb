// Tells, from the source, which threads get to each place between a kernel's statements together. A trace shows that
// only for one launch: `if (i < n)` does not diverge where the blocks divide n.
#pragma once

#include <map>

#include "engine/source/statements.h"
#include "engine/source/unit.h"

namespace warpdial::fix {

/// The largest group of threads that is known to agree on a value, or to take the same path.
enum class Agreement : uint8_t { Thread, Warp, Block };

class Divergence {
 public:
  explicit Divergence(const source::Unit& unit);

  /// The kernels and device functions of the program's own source, with their statements.
  const std::map<const source::Declaration*, source::Body>& functions() const { return functions_; }

  /// Of the place before the statement with that index, in any call from any kernel.
  Agreement at(const source::Body& body, size_t index) const;

 private:
  class Walker;

  std::map<const source::Declaration*, source::Body> functions_;
  std::map<std::pair<const source::Body*, size_t>, Agreement> places_;
};

}  // namespace warpdial::fix
