// Finds the kernel that an exercise asks for in an answer, and compiles it.
#pragma once

#include "engine/base/error.h"
#include "engine/compile/kernel.h"
#include "engine/exercise/exercise.h"

namespace warpdial {

constexpr uint64_t kMostAnswerBytes = 1 << 20;

/// What is wrong with an answer, in a sentence or two for its author.
class AnswerFault : public Error {
 public:
  explicit AnswerFault(const std::string& message, int line = 0) : Error(message), line_(line) {}
  int line() const { return line_; }

 private:
  int line_;
};

using KernelCompiler = std::function<std::shared_ptr<const CompiledKernel>(const Program& program, int architecture)>;

struct AnswerBuild {
  Program program{};
  std::shared_ptr<const CompiledKernel> kernel{};
};

/// What an answer's parameters must be able to take.
struct WantedParameter {
  Parameter model{};
  bool isOutput = false;
};

/// Of a template's instances and of overloads, it takes the first that fits `wanted`. With that absent, any fits.
/// Throws an AnswerFault.
AnswerBuild buildAnswer(const Exercise& exercise, const std::string& source,
                        const std::optional<std::vector<WantedParameter>>& wanted, const KernelCompiler& compile,
                        int architecture);

}  // namespace warpdial
