// What the threads of a block hold as each comes to a line, and who writes an element that is given by name.
#pragma once

#include "engine/debug/array_shape.h"
#include "engine/debug/variables.h"
#include "engine/debug/writers.h"

namespace warpdial::debug {

struct InspectedValues {
  std::string expression;
  /// An array of the whole block, as one in shared memory is. `values` are then its elements, flat.
  bool isBlockArray = false;
  /// Otherwise there is one for each thread. That of a thread which never gets to the line is Absence::Finished.
  std::vector<Value> values{};
};

struct LineInspection {
  std::vector<bool> arrives;  ///< For each thread.
  std::vector<InspectedValues> expressions;
};

/// Each thread's values as it is about to run the line for the Nth time. Fails for a line with no code.
LineInspection inspectLine(Stepper& stepper, int line, uint64_t nth, const std::vector<std::string>& expressions);

struct NamedElement {
  WatchedElement place;
  Space space = Space::Global;
  // Either may be absent. A debug build gives the layout.
  std::optional<ElementType> type{};
  std::shared_ptr<const ptx::DataType> layout{};

  Value valueIn(std::span<const std::byte> bytes) const;
};

/// Reads "out[5]", "tile[3][4]", "points[2].x" or "count". One index alone counts through all of an array's rows.
NamedElement findElement(const Stepper& stepper, std::string_view text);

/// The writes that the stepper's own block makes to the element and, in its shared memory, those of the rest of its
/// cluster.
WriteHistory findWritersInBlock(Stepper& stepper, WatchedElement element);

}  // namespace warpdial::debug
