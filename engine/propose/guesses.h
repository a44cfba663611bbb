// Values to try where neither the user nor the file gives one.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/manifest.h"
#include "engine/source/unit.h"

namespace warpdial::propose {

/// Which of x, y and z the kernel tells apart.
struct IndexUse {
  unsigned threadAxes = 1;
  std::array<bool, 3> threadAxisRead{};
  bool tellsThreadsApart = false;  ///< By threadIdx, by their lanes, or by what a warp does together.
  std::array<bool, 3> blockAxes{};
  std::array<bool, 3> sizeAxes{};  ///< Of blockDim.
  bool dynamicShared = false;
  bool asksSizes = false;  ///< It reads the size of some tensor.
};
/// `declaration` is the kernel's, or null.
IndexUse indexUseOf(const CompiledKernel& kernel, const source::Unit& unit, const source::Declaration* declaration);

/// Block sizes to try, the likeliest first. A constant's name stands for its knob.
std::vector<Extents> blockGuesses(const CompiledKernel& kernel, const IndexUse& use,
                                  const std::vector<source::Constant>& constants);

/// Whether the kernel adds to a buffer, so that it must start from zero.
bool accumulatesIn(const source::Unit& unit, const source::Declaration* kernel, std::string_view buffer);

/// Whether a parameter's name is that of a count or a length.
bool namesSize(const Parameter& parameter);
std::string guessNumber(const Parameter& parameter, int64_t size);

/// An argument for a template's parameter. Later attempts give other values.
std::string guessTemplateArgument(source::Tokens parameter, size_t attempt);
constexpr size_t kTemplateAttempts = 5;

}  // namespace warpdial::propose
