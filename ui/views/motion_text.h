// The words of the picture of memory: its title, its tooltips, and numbers that fit their cells.
#pragma once

#include "engine/base/table.h"
#include "engine/debug/motion_picture.h"

namespace warpdial::ui {

/// "5" or "(5, 1)"
std::string threadText(unsigned thread, const Launch& launch);

/// "Shared memory s, barrier by barrier", "in → tile → out" or "Race on s[3]".
std::string motionTitle(const debug::Motion& motion, bool hasBarriers);

/// A value in at most that many characters, rounded if need be: "0.53" or "12M". Empty if it cannot be that short.
std::string shortValue(const debug::MotionArray& array, uint64_t bits, size_t characters);

/// "tile[3][16]", or "C[130] (row 2, column 2)".
std::string elementName(const debug::MotionArray& array, int64_t index);

/// What an element holds, who wrote it and from what.
std::string describeCell(const debug::Motion& motion, const debug::MotionDrawing& drawing, debug::CellPlace place,
                         const Launch& launch);

/// A row for each element that is drawn.
Table motionTable(const debug::Motion& motion);

/// A heading with a line under it.
struct FaultNote {
  std::string heading;
  std::string detail;
};

/// One for each access, in the order that the program means them to have.
std::vector<FaultNote> accessNotes(const debug::Motion& motion, const debug::MotionFault& fault, const Launch& launch);
/// What is wrong: where the barrier is missing, or where the array ends.
FaultNote causeNote(const debug::Motion& motion, const debug::MotionFault& fault);

}  // namespace warpdial::ui
