#include "engine/debug/condition_count.h"

#include <fmt/core.h>

#include "engine/trace/op.h"

namespace warpdial::debug {
namespace {

/// The branch that threads take where the line's condition is false: a debug build puts the statement for true right
/// after it. An `&&` or a `?:` in the condition has a branch too, but its two ways meet again first. So this is the
/// line's last branch that no other can jump over.
const ptx::Instruction* decidingBranch(const CallFrame& frame, int line) {
  const ptx::Function& function = *frame.function;
  const ptx::Instruction* last = nullptr;
  size_t meeting = 0;
  for (size_t at = frame.instruction; at < function.instructions.size(); ++at) {
    const ptx::Instruction& instruction = function.instructions[at];
    if (at >= meeting && last != nullptr && instruction.line > line &&
        instruction.line <= function.instructions.back().line)
      break;
    if (instruction.opcode != "bra" || instruction.operands.empty()) continue;
    if (instruction.guard && instruction.line == line && at >= meeting) last = &instruction;
    if (const auto label = function.labels.find(instruction.operands[0].name); label != function.labels.end())
      meeting = std::max(meeting, label->second);
  }
  return last;
}

}  // namespace

ConditionCount::ConditionCount(const Stepper& stepper, unsigned thread)
    : stepper_(&stepper),
      step_(stepper.moment()),
      thread_(thread),
      branch_(decidingBranch(stepper.framesOf(thread).at(0), stepper.timeline()->steps[step_].line)) {}

/// A branch that no lane takes is not announced, so the jump that follows it shows that a warp has come.
void ConditionCount::beforeOp(const trace::Op& op, unsigned warp, LaneMask lanes) {
  if (branch_ == nullptr || op.starts == nullptr) return;
  if (op.starts == branch_ + 1) falseLanes_.try_emplace(warp);
  if (op.starts == branch_ && op.flow == trace::Flow::Branch) falseLanes_[warp] |= lanes;
}

std::string ConditionCount::text() const {
  unsigned tested = 0;
  unsigned passed = 0;
  for (unsigned thread = 0; thread < stepper_->plan().launch().block.count(); ++thread) {
    if (!stepper_->runsIn(step_, thread)) continue;
    const auto warp = falseLanes_.find(thread / kWarpSize);
    if (warp == falseLanes_.end()) return {};
    ++tested;
    if (!hasLane(warp->second, thread % kWarpSize)) ++passed;
  }
  if (tested == 1) return passed == 1 ? "true" : "false";
  if (passed == 0) return fmt::format("false in all {}", tested);
  if (passed == tested) return fmt::format("true in all {}", tested);
  const bool isFalseHere = hasLane(falseLanes_.at(thread_ / kWarpSize), thread_ % kWarpSize);
  return fmt::format("{}true in {} of {}", isFalseHere ? "false here; " : "", passed, tested);
}

}  // namespace warpdial::debug
