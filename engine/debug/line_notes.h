// What stands at the ends of lines for one thread: `gap = 4`, `true in 4 of 16`, or `s[1]: 10 → 28`.
#pragma once

#include <map>

#include "engine/debug/array_shape.h"
#include "engine/debug/source_lines.h"
#include "engine/debug/thread_path.h"
#include "engine/debug/variables.h"

namespace warpdial::debug {

/// Whether it is such as `in` = `&in[0]`, which is not worth showing.
bool pointsToItsOwnArray(const std::string& name, const Value& value);

/// A declaration has its variable's present value. Any other line has what it did in this pass, and the present line
/// has what it is about to do.
class LineNotes {
 public:
  LineNotes(Stepper& stepper, const Variables& variables, const SourceLines& lines, unsigned thread);

  unsigned thread() const { return thread_; }
  const ThreadPath& path() const { return path_; }
  /// It leaves the stepper at any moment.
  std::map<int, std::string> at(Moment moment);

 private:
  struct StepNote {
    std::string text;
    bool declares = false;  ///< It has a variable's first value, which would later pass for its present one.
  };
  struct NamedValue {
    VariableName variable;
    Value value;
  };

  std::map<int, std::string> declarations() const;
  std::vector<NamedValue> valuesOn(int line) const;
  Value valueOf(const std::string& name) const;
  StepNote describeStep(Moment step);
  std::vector<std::string> describeAccesses(std::vector<ThreadAccess> accesses, Moment step);
  std::optional<std::string> describeStruct(const ThreadAccess& access) const;
  std::string describeAccess(const ThreadAccess& access, bool wasUnwritten) const;
  bool leavesForLoop(Moment step) const;
  bool isUnwritten(const ThreadAccess& access) const;
  bool isOutside(const ThreadAccess& access) const;

  Stepper* stepper_;
  const Variables* variables_;
  const SourceLines* lines_;
  unsigned thread_;
  ThreadPath path_;
  std::vector<ShapedArray> shapes_;
  std::map<Moment, StepNote> described_;
};

}  // namespace warpdial::debug
