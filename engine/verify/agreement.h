// Whether a kernel computes what an array holds, or what another kernel computes on each of several data sets.
#pragma once

#include "engine/experiment/outputs.h"
#include "engine/verify/data_sets.h"

namespace warpdial {

/// How a plan's outputs are to be had. It fails where they cannot be.
using ComputeOutputs = std::function<std::vector<Output>(const Plan&)>;

struct ComparisonOptions {
  ComputeOutputs compute;
  std::optional<double> tolerance{};
  std::vector<std::string> madeUp{};  ///< The buffers that may be given other data: see madeUpBuffers.
  std::stop_token stop{};
};

struct Agreement {
  std::optional<Difference> difference{};  ///< The first.
  /// Those that were compared after the launch's own data, which `differingData` may be the last of.
  std::vector<DataSet> otherData{};
  std::optional<DataSet> differingData{};  ///< Absent where the difference is on the launch's own data.
  std::vector<Output> differingOutputs{};  ///< The kernel's, on `differingData`.
  std::vector<std::string> keptRandom{};   ///< Made-up inputs that a kernel could take no other numbers in.

  /// "out[1] is -0.5, not 0, on the data set 'signed'"
  std::string describeDifference() const;
};

/// `outputs` are the plan's. Each array has the name of the buffer that must equal it.
std::optional<Difference> compareWithArrays(const Plan& plan, const std::vector<Output>& outputs,
                                            const std::vector<Output>& arrays, const ComparisonOptions& options);

/// `outputs` are the plan's. Fails where the two kernels can write no buffer in common.
Agreement compareWithKernel(const Plan& plan, const std::vector<Output>& outputs, const Plan& reference,
                            const ComparisonOptions& options);

}  // namespace warpdial
