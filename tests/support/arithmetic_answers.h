// A GPU's answers to the forms: how they are stored, and when the tracer's count as the same.
#pragma once

#include <optional>

#include "tests/support/arithmetic_kernels.h"

namespace warpdial::testing {

/// The forms that tests/data/arithmetic/forms.txt stands for, legal or not.
Forms candidateForms();

struct Answers {
  std::string origin;      ///< The GPU and the compiler.
  std::string candidates;  ///< The hash of the forms that ptxas was offered.
  Forms forms;             ///< Those that it accepted.
  std::map<std::string, std::string> summaries;

  static Answers stored();
  static std::string hashOf(const Forms& candidates);
  std::string text() const;
};

/// What is stored of a form's results: a hash, or for an approximate instruction every seventh result.
std::string summaryOf(const std::string& form, const FormResults& results);

// Each is absent where the tracer agrees, and else names a thread and its operands if it can.
std::optional<std::string> differenceFromGpu(const std::string& form, const FormResults& traced,
                                             const FormResults& real);
std::optional<std::string> differenceFromSummary(const std::string& form, const FormResults& traced,
                                                 const std::string& summary);

}  // namespace warpdial::testing
