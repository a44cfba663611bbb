// Compiles strangers' code in a runner of its own, and stops that where it takes too much of the machine.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/runner/connection.h"

namespace warpdial {

/// For one compile. The time is the processor's, so a busy machine does not make a sound answer fail.
struct CompileLimits {
  Seconds processorTime{15};
  uint64_t residentBytes = uint64_t{2} << 30;
};

/// For one thread at a time.
class LimitedCompiler {
 public:
  explicit LimitedCompiler(CompileLimits limits = {}) : limits_(limits), connection_(runner::Address::ownWorker()) {}

  /// Throws a CompileError, or an Error where the compiler crashed or was stopped.
  std::shared_ptr<const CompiledKernel> compile(const Program& program, int architecture);

 private:
  NvrtcOutput ask(const runner::CompileRequest& request);
  NvrtcOutput buildWithinLimits(const Program& program, int architecture);

  CompileLimits limits_;
  runner::Connection connection_;
};

}  // namespace warpdial
