// One form's trials as a job, for the tracer or a GPU.
#pragma once

#include "engine/compile/kernel.h"
#include "tests/support/product_trials.h"

namespace warpdial::testing {

class ProductKernel {
 public:
  /// Its PTX is only parsed, which is all that the tracer needs.
  explicit ProductKernel(const ProductTrials& trials);
  /// Gives it machine code for sm_90a.
  void assemble();

  Job job() const { return {.experiment = experiment_, .kernels = kernels_}; }
  /// The bytes of the results. A fault is an error.
  std::string trace() const;

 private:
  Experiment experiment_;
  StepKernels kernels_;
};

/// A line of tests/data/arithmetic/h100-products.txt.
std::string productAnswerOf(const ProductTrials& trials, const std::string& results);

}  // namespace warpdial::testing
