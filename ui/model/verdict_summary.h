// The verdict in a few words: right, wrong, or what was not checked. It joins the trace's checks and the result's.
#pragma once

#include "ui/model/verdict_text.h"

namespace warpdial::ui {

/// The label for as long as the verdict is awaited.
constexpr const char* kChecking = "Checking…";

struct VerdictSummary {
  enum class Kind : uint8_t { Unchecked, Right, Doubtful, Wrong };

  Kind kind = Kind::Unchecked;
  std::string label{};  ///< Empty where there is nothing to judge.
  std::string sentences{};
};

/// Only a result that was compared with its answer is called right.
VerdictSummary summariseVerdict(const Scene& scene);

}  // namespace warpdial::ui
