#include "engine/compile/architectures.h"

namespace warpdial {

CompileError withAdviceOnArchitecture(const CompileError& error, int architecture) {
  const std::string_view log = error.what();
  const auto says = [&](std::string_view words) { return log.find(words) != std::string_view::npos; };
  const bool namesOwnInstruction =
      says("not supported on .target") && (says("wgmma") || says("setmaxnreg") || says("tensormap.replace"));
  std::string advice;
  if (architecture == kFirstWithOwnInstructions) {
    if (namesOwnInstruction) advice = "This kernel needs Hopper's own instructions. Add --arch sm_90a.";
  } else if (namesOwnInstruction || says("sm_90a") || says("requires .target sm_90")) {
    advice =
        fmt::format("This kernel needs a Hopper GPU (sm_90), and this one is sm_{}. Choose one such as --device h100.",
                    architecture);
  }
  if (advice.empty()) return error;
  return {fmt::format("{}\n{}", advice, log), error.diagnostics()};
}

}  // namespace warpdial
