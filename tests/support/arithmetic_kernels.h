// Turns the patterns of tests/data/arithmetic/forms.txt into kernels. A "form" is one choice from a pattern: a few PTX
// instructions whose operands are named by their kinds, as in "add.rz.f32 out.f32, in.f32, in.f32".
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/compile/kernel.h"

namespace warpdial::testing {

using Forms = std::vector<std::string>;
/// What each thread computed with one form. Several results are folded into one number.
using FormResults = std::vector<uint64_t>;

/// Every form that the patterns stand for, each once, whether it is legal or not.
Forms expandPatterns(std::string_view patterns);

/// Each thread's value of the form's input at that position, with the noise above it.
const std::vector<uint64_t>& inputsOf(const std::string& form, unsigned position);

/// One kernel that runs several forms, one after another.
class FormKernel {
 public:
  /// Its PTX is only parsed, which is all that the tracer needs.
  explicit FormKernel(Forms forms);
  /// A kernel with machine code, of those forms that ptxas accepts.
  static FormKernel assembled(Forms forms, int architecture);

  const Forms& forms() const { return forms_; }
  Job job() const { return {.experiment = experiment_, .kernels = kernels_}; }
  /// Splits the job's first buffer, once the job has run.
  std::vector<FormResults> resultsIn(std::span<const std::byte> output) const;
  std::vector<FormResults> trace() const;

 private:
  Forms forms_;
  Experiment experiment_;
  StepKernels kernels_;
};

/// The forms in groups of a size that suits one kernel.
std::vector<Forms> inBatches(const Forms& forms);

}  // namespace warpdial::testing
