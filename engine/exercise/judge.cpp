#include "engine/exercise/judge.h"

#include "engine/exercise/marking_scheme.h"
#include "engine/plan/compiler.h"

namespace warpdial {

Judgement judgeAnswer(const Exercise& exercise, const std::string& source, Compiler& compiler,
                      const std::stop_token& stop) {
  const KernelCompiler compile = [&](const Program& program, int architecture) {
    return compiler.get(program, architecture, stop);
  };
  return MarkingScheme(exercise, compile, stop).mark(source, compile, stop);
}

}  // namespace warpdial
