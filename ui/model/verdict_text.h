// What may be said of the scene as a whole: its verdict, how far the check of its grid has got, and whose build it is.
#pragma once

#include "engine/analysis/verdict.h"
#include "ui/model/scene.h"

namespace warpdial::ui {

struct VerdictText {
  /// Absent where nothing has been checked yet.
  std::optional<LaunchVerdict> verdict{};
  bool hasWarnings = false;
  std::string label{};      ///< "No error in 5 of 1,024 blocks"
  std::string sentences{};  ///< The same in full, with why the check got no further.
};

/// Of the trace alone, which knows faults but not the right output.
VerdictText tracedVerdictText(const Scene& scene);
/// The same, unless the scene's answer is wrong or is still being checked.
VerdictText verdictText(const Scene& scene);

/// "Checking all: 37%". Empty unless a check is running.
std::string checkProgressText(const Scene& scene);

/// "made-up data", "the program's data"
std::string dataLabel(const Manifest& manifest);

/// "nvcc 13.0's build", in a few words. Empty for a catalogue kernel and for PTX.
std::string buildLabel(const Scene& scene);
/// The same as a sentence, with the reason where NVRTC's build is all that there is.
std::string buildSentence(const Scene& scene);

}  // namespace warpdial::ui
