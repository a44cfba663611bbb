// What the user has changed from one run to another: the kernel, its text, its knobs, its launch or the GPU.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

/// One thing, as it was in each run.
struct RunDifference {
  std::string name{};  ///< "padding". Empty where the values speak for themselves.
  std::string before{};
  std::string after{};

  /// "padding 0", for either of its values.
  std::string with(const std::string& value) const { return name.empty() ? value : name + ' ' + value; }
};

/// The most telling first. Empty if the two are the same run. Both scenes must have a result.
std::vector<RunDifference> differencesBetween(const Scene& before, const Scene& after);

/// "padding 0 → 1, block 32×8 → 16×16"
std::string describeDifferences(const std::vector<RunDifference>& differences);

/// An edit gives a file a new manifest, but it is still the same kernel or file to the user.
bool isSameTarget(const Manifest& one, const Manifest& other);

/// Whether the plans are of two kernels of one file. A template's arguments do not count where knobs give them.
bool isOtherKernelOfFile(const Plan& one, const Plan& other);

}  // namespace warpdial::ui
