// Ways from one moment of a timeline to another.
#pragma once

#include <set>

#include "engine/debug/timeline.h"

namespace warpdial::debug {

/// A place that can be found again in the timeline of another block, launch or edit.
struct Bookmark {
  int line = 0;        ///< 0 for the start.
  uint32_t visit = 0;  ///< How many steps on that line came before.
  bool isEnd = false;
};

Bookmark bookmarkAt(const Timeline& timeline, Moment moment);
/// Where the line runs less often now, its last time. Where it never runs, the next line that does.
Moment momentOf(const Timeline& timeline, const Bookmark& bookmark);

/// Whether the step starts one of those lines, and is not the rest of one after a call.
bool stopsAt(const Timeline& timeline, Moment step, const std::set<int>& breakpoints);

}  // namespace warpdial::debug
