// Reads the names of a text's kernels and their parameters, with no preprocessor. That is quick enough for every edit.
#pragma once

#include <string>
#include <vector>

namespace warpdial {

struct KernelHead {
  std::string name{};
  std::string text{};                     ///< "__global__ void add(float* x, int n)", on one line.
  std::vector<std::string> parameters{};  ///< A parameter with no name has its position, from 0.
};

/// Those of the kernels that have a body, in the order of the text.
std::vector<KernelHead> kernelHeadsIn(std::string_view text);

}  // namespace warpdial
