// What the tracer tells its observer. It reports accesses; what they cost is for others to judge.
#pragma once

#include <string>
#include <vector>

#include "engine/base/geometry.h"
#include "engine/base/text.h"

namespace warpdial {

enum class Space : uint8_t { Global, Shared, Constant, Texture, Local };
constexpr Names<Space, 5> kSpaceNames{{"global", "shared", "constant", "texture", "local"}};

enum class Operation : uint8_t { Load, Store, Atomic };
constexpr Names<Operation, 3> kOperationNames{{"load", "store", "atomic"}};

/// A buffer, or a variable of the kernel.
struct Region {
  std::string name;
  Space space = Space::Global;
  uint64_t base = 0;
  uint64_t bytes = 0;
};

constexpr int kNoRegion = -1;

/// What the accesses of one row of a report have in common. The copies of an unrolled loop share a site.
struct Site {
  int line = 0;
  Space space = Space::Global;
  Operation operation = Operation::Load;
  unsigned bytes = 0;     ///< For one lane.
  bool readOnly = false;  ///< Through the read-only cache.
  int region = kNoRegion;

  auto operator<=>(const Site&) const = default;
};

/// One warp's instruction with at least one active lane.
struct Request {
  unsigned warp = 0;
  LaneMask lanes = 0;
  LaneAddresses addresses{};  ///< Within the site's space. Those of inactive lanes mean nothing.
};

struct Fault {
  enum class Kind : uint8_t { OutOfBounds, Misaligned, Deadlock, Trap };

  Kind kind = Kind::Trap;
  Site site;  ///< Only the line, unless the fault is an access.
  unsigned thread = 0;
  uint64_t address = 0;
};

class TraceObserver {
 public:
  virtual ~TraceObserver() = default;
  virtual void beginBlock(uint64_t block) = 0;
  virtual void onRequest(const Site& site, const Request& request) = 0;
  virtual void onFault(const Fault& fault) = 0;
};

}  // namespace warpdial
