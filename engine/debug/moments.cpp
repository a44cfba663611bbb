#include "engine/debug/moments.h"

#include <climits>

namespace warpdial::debug {

Bookmark bookmarkAt(const Timeline& timeline, Moment moment) {
  if (moment == 0) return {};
  if (moment >= timeline.end()) return {.isEnd = true};
  const int line = timeline.steps[moment].line;
  const auto first = timeline.steps.begin();
  return {.line = line,
          .visit = static_cast<uint32_t>(std::ranges::count(first, first + moment, line, &BlockStep::line))};
}

Moment momentOf(const Timeline& timeline, const Bookmark& bookmark) {
  if (bookmark.isEnd) return timeline.end();
  if (bookmark.line == 0) return 0;
  int line = INT_MAX;
  for (const BlockStep& step : timeline.steps) {
    if (step.line >= bookmark.line) line = std::min(line, step.line);
  }
  Moment found = 0;
  uint32_t visits = 0;
  for (Moment step = 0; step < timeline.end() && visits <= bookmark.visit; ++step) {
    if (timeline.steps[step].line != line) continue;
    found = step;
    ++visits;
  }
  return found;
}

bool stopsAt(const Timeline& timeline, Moment step, const std::set<int>& breakpoints) {
  return step < timeline.end() && timeline.steps[step].startsLine && breakpoints.contains(timeline.steps[step].line);
}

}  // namespace warpdial::debug
