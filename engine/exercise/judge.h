// Judges an answer to an exercise on the tracer. It needs no GPU, and its marks depend on counts, never on time.
#pragma once

#include <stop_token>

#include "engine/analysis/finding.h"
#include "engine/exercise/exercise.h"

namespace warpdial {

class Compiler;

/// The stored profile whose architecture and limits every answer is judged on, whatever GPU is chosen.
constexpr std::string_view kJudgedOn = "h100";

/// What became of one case or one goal.
struct Mark {
  enum class State : uint8_t { Passed, Failed, NotTried };

  std::string title{};  ///< The case's or the goal's.
  State state = State::NotTried;
  std::string message{};  ///< Plain text. A goal's has its count even where it is met; a passed case's is empty.
  int line = 0;           ///< In the answer, from 1; 0 where no line is to blame.

  // Where a failed case can be looked at: the fault, or else the wrong element.
  std::optional<Finding> finding{};
  std::string buffer{};  ///< By the answer's name for it.
  std::optional<uint64_t> byte{};
};

struct Judgement {
  bool passed = false;
  /// Plain text on one line: the first thing that is wrong, or what was checked.
  std::string message{};
  int line = 0;
  /// One for each of the exercise's, in its order. None is tried where the answer does not compile, and the goals are
  /// tried only once every case has passed.
  std::vector<Mark> cases{};
  std::vector<Mark> goals{};
};

/// `source` is decoded text. Whatever is wrong with it is a failed judgement. It throws Cancelled, or an Error where
/// the fault is not the answer's: there is no NVRTC, or the exercise's own solution fails. Any thread may call it.
Judgement judgeAnswer(const Exercise& exercise, const std::string& source, Compiler& compiler,
                      const std::stop_token& stop = {});

}  // namespace warpdial
