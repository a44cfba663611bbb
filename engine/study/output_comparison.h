// Sets what a kernel computed against arrays in files, or against what another kernel computes.
#pragma once

#include "engine/measure/benchmarker.h"
#include "engine/verify/agreement.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial {

struct ComparisonRequest {
  std::vector<Output> arrays{};  ///< Each has the name of the buffer that must equal it.
  std::optional<FileRequest> otherKernel{};
  std::optional<double> tolerance{};
};

/// The array of a .npy file, as what that buffer should hold.
Output readExpectedArray(const std::string& buffer, const std::string& path);

struct Comparison : Agreement {
  LastWrite lastWrite{};

  /// "out[1] is 32, not 1. Thread 1 of block 0 wrote it, on line 6." Empty where nothing differs.
  std::string describe() const;
  /// ", on 3 data sets (…) for in", for the end of a sentence that says that nothing differs.
  std::string describeData() const;
};

/// Computes the outputs within the time and memory that a window or a table's row can afford, or fails.
std::vector<Output> computeQuickly(const Plan& plan, Gpu* gpu, const LaunchLimit& limit);

/// `outputs` are the plan's.
Comparison compareOutputs(const Plan& plan, const std::vector<Output>& outputs, const ComparisonRequest& request,
                          const ComputeOutputs& compute, Compiler& compiler, const std::stop_token& stop = {});

/// What the window compares an output with: a .npy file for one buffer, another kernel of the same file, or nothing.
struct CompareWith {
  std::string buffer{};
  std::string file{};
  std::string kernel{};
};

struct InspectedOutputs {
  std::vector<Output> outputs{};
  std::string origin{};   ///< What computed them.
  std::string verdict{};  ///< What the comparison found, or why there are no outputs.
  std::optional<Difference> difference{};
};

/// Computes and compares the outputs, within the time and memory that a window can afford. A failure comes back as the
/// verdict.
InspectedOutputs inspectOutputs(const Plan& plan, const CompareWith& other, Benchmarker& benchmarker,
                                const std::stop_token& stop);

}  // namespace warpdial
