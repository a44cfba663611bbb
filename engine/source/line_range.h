// Some lines of a source file in a row.
#pragma once

namespace warpdial::source {

/// Lines count from 1, and both ends are included.
struct LineRange {
  int first = 0;
  int last = -1;

  int count() const { return last - first + 1; }
  bool contains(int line) const { return first <= line && line <= last; }
  bool overlaps(const LineRange& other) const { return first <= other.last && other.first <= last; }
  bool operator==(const LineRange&) const = default;
};

}  // namespace warpdial::source
