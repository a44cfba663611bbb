// One moment of a stepped block as a plain value, which any thread may keep and draw.
#pragma once

#include <map>

#include "engine/debug/motion.h"
#include "engine/debug/variables.h"

namespace warpdial::debug {

/// Some of a block's threads, against variables and expressions.
struct ThreadTable {
  enum class Kind : uint8_t {
    Watch,
    Variable,
    Element,  ///< One that the present line names, such as `s[t + gap]`.
    Parameter
  };
  struct Column {
    std::string expression;
    Kind kind = Kind::Variable;
    std::vector<Value> values{};  ///< From `firstThread` on. None where there is a problem.
    std::string problem{};        ///< Why a watch cannot be read.
  };

  unsigned firstThread = 0;
  std::vector<Column> columns{};
};

/// A function that a thread is in, and its line there.
struct CallPlace {
  std::string function;
  int line = 0;
};

struct StepFrame {
  std::shared_ptr<const Timeline> timeline;
  uint64_t block = 0;
  Moment moment = 0;
  unsigned thread = 0;              ///< The chosen one.
  std::vector<ThreadPlace> places;  ///< For each thread.
  Motion motion;

  Launch launch{};
  std::vector<uint32_t> passes{};  ///< From 1, for each loop that the step is in. The outermost is first.
  ThreadTable table{};
  std::string whyNoVariables{};
  // Of the chosen thread.
  std::map<int, std::string> lineNotes{};
  std::vector<CallPlace> calls{};  ///< The kernel is first.

  /// The line that is about to run; 0 at the end.
  int line() const {
    if (moment >= timeline->end()) return 0;
    return timeline->steps[moment].line;
  }
};

}  // namespace warpdial::debug
