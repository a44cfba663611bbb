#include "engine/exercise/limited_compiler.h"

#include "engine/platform/process_usage.h"

namespace warpdial {

NvrtcOutput LimitedCompiler::ask(const runner::CompileRequest& request) {
  constexpr Seconds kLongestSilence{600};
  const Seconds before = usageOfProcess(connection_.processId()).processorTime;
  const auto checkLimits = [&] {
    const ProcessUsage usage = usageOfProcess(connection_.processId());
    if (usage.processorTime - before > limits_.processorTime)
      fail("the compiler was stopped after {:g} s of work", limits_.processorTime.count());
    if (usage.residentBytes > limits_.residentBytes)
      fail("the compiler was stopped when it needed over {} of memory", formatBytes(limits_.residentBytes));
  };
  runner::Reply reply;
  try {
    std::set<std::string> sent;
    reply = runner::decodeReply(connection_.exchange(runner::encode(request, sent), kLongestSilence, checkLimits));
  } catch (const Error&) {
    connection_.close();
    throw;
  }
  const auto* failure = std::get_if<runner::Failure>(&reply);
  if (failure == nullptr) return std::get<NvrtcOutput>(std::move(reply));
  if (failure->kind == runner::Failure::Kind::CompileError) throw CompileError(failure->message, failure->diagnostics);
  throw Error(failure->message);
}

/// After a crash, a careful build may still draw out the error that caused it.
NvrtcOutput LimitedCompiler::buildWithinLimits(const Program& program, int architecture) {
  runner::CompileRequest request;
  request.program = program;
  request.architecture = architecture;
  for (;; request.careful = true) {
    try {
      return ask(request);
    } catch (const runner::Lost& lost) {
      if (request.careful) fail("the compiler crashed on it ({})", lost.what());
    }
  }
}

std::shared_ptr<const CompiledKernel> LimitedCompiler::compile(const Program& program, int architecture) {
  return std::make_shared<const CompiledKernel>(
      compileKernel(program, architecture, std::bind_front(&LimitedCompiler::buildWithinLimits, this)));
}

}  // namespace warpdial
