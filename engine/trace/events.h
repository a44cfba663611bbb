// The accesses that the tracer reports. What they cost is for others to judge.
#pragma once

#include <string>

#include "engine/base/geometry.h"
#include "engine/base/text.h"
#include "engine/ptx/module.h"

namespace warpdial {

/// An image is a 2-D texture or a surface. Its addresses are those of its rows, one after another; the GPU's own layout
/// is secret.
enum class Space : uint8_t { Global, Shared, Constant, Texture, Local, Image };
constexpr Names<Space, 6> kSpaceNames{{"global", "shared", "constant", "texture", "local", "texture"}};

enum class Operation : uint8_t { Load, Store, Atomic };
constexpr Names<Operation, 3> kOperationNames{{"load", "store", "atomic"}};

/// The kind of instruction behind an access. Shared memory has few atomics of its own, and ptxas makes loops of the
/// others: one that locks a bank for each lane or, for 16 bits, one that compares and swaps the whole word. Remote is
/// an access to the shared memory of another block of the cluster.
enum class Via : uint8_t { Plain, Matrix, AsyncCopy, BulkCopy, Surface, Remote, LockLoop, SwapLoop };
constexpr Names<Via, 8> kViaNames{{"plain", "matrix", "async-copy", "bulk-copy", "surface", "remote", "loop", "loop"}};

/// A buffer, or a variable of the kernel.
struct Region {
  std::string name;
  Space space = Space::Global;
  uint64_t base = 0;
  uint64_t bytes = 0;
  uint64_t leadBytes = 0;  ///< How far before its start a growing buffer was touched.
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
  bool countsOnly = false;  ///< An atomic that adds 1 and whose result is not used.
  Via via = Via::Plain;
  uint8_t writtenBytes = 0;  ///< For one lane in the PTX, where ptxas has merged such accesses into wider ones.

  bool isLoop() const { return via >= Via::LockLoop; }
  auto operator<=>(const Site&) const = default;
};

/// One warp's instruction with at least one active lane.
struct Request {
  static constexpr uint32_t kUneven = ~uint32_t{0};

  unsigned warp = 0;
  LaneMask lanes = 0;
  uint32_t instruction = 0;  ///< A small number that is the same each time that one instruction runs.
  uint32_t step = kUneven;   ///< Set where all lanes are known to be active, and this many bytes apart.
  /// For a copy that bypasses the L1: the distinct pairs of a line that it reads and a sector that it writes.
  uint8_t pieces = 0;
  alignas(32) LaneAddresses addresses;  ///< Within the site's space. Those of inactive lanes mean nothing.
};

}  // namespace warpdial
