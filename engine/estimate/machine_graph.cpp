#include "engine/estimate/machine_graph.h"

#include <deque>
#include "engine/base/error.h"

namespace warpdial::estimate {
namespace {

bool needsPhases(const MachineInstruction& made) {
  if (made.kind >= MachineKind::WarpgroupProduct && made.kind <= MachineKind::WaitForCluster) return true;
  // A barrier for some of the block's threads has their count after its number.
  return made.kind == MachineKind::Barrier && made.ptx != nullptr && made.ptx->has("sync") &&
         made.ptx->operands.size() > 1;
}

}  // namespace

MachineGraph::MachineGraph(const CompiledKernel& kernel) : code_(readMachineInstructions(kernel)) {
  if (code_.empty()) fail("the model reads machine code for sm_70 and later, and {} has none", kernel.name);
  int lastLine = 0;
  for (const ptx::Function& function : kernel.module.functions) {
    for (const ptx::Instruction& instruction : function.instructions)
      lastLine = std::max(lastLine, instruction.ptxLine);
  }
  landmarkOfLine_.resize(lastLine + 1);
  cutIntoStretches();
  hasPhases_ = std::ranges::any_of(code_, needsPhases);
  for (const Landmark& chosen : chooseLandmarks(kernel, code_, stretchOf_, hasPhases_))
    landmarkOfLine_[chosen.instruction->ptxLine] = {chosen.instruction, addLandmark(chosen)};
  if (hasPhases_) addSyncLandmarks();
  // Such an atomic first looks for the lane that is to do it.
  for (const MachineInstruction& made : code_) {
    if (made.kind == MachineKind::Special && made.ptx != nullptr &&
        (made.ptx->opcode == "atom" || made.ptx->opcode == "red"))
      aggregated_.insert(made.ptx);
  }
  linkStretches();
  linkCalls();
  linkTables();
}

void MachineGraph::cutIntoStretches() {
  std::vector<bool> starts(code_.size() + 1);
  starts[0] = true;
  for (size_t index = 0; index < code_.size(); ++index) {
    const MachineInstruction& instruction = code_[index];
    if (instruction.kind >= MachineKind::Branch || instruction.kind == MachineKind::Barrier) starts[index + 1] = true;
    const bool jumps = instruction.kind == MachineKind::Branch || instruction.kind == MachineKind::Call;
    if (jumps && instruction.target < code_.size()) starts[instruction.target] = true;
  }
  stretchOf_.reserve(code_.size());
  for (uint32_t index = 0; index < code_.size(); ++index) {
    if (starts[index]) stretches_.push_back({.first = index});
    stretches_.back().end = index + 1;
    stretchOf_.push_back(static_cast<uint32_t>(stretches_.size() - 1));
  }
}

/// A call is passed over here.
void MachineGraph::linkStretches() {
  for (uint32_t index = 0; index < stretches_.size(); ++index) {
    MachineStretch& stretch = stretches_[index];
    const MachineInstruction& last = code_[stretch.end - 1];
    if (last.kind == MachineKind::Branch && last.target < code_.size()) {
      stretch.next.push_back(stretchOf_[last.target]);
      for (uint32_t inside = stretchOf_[last.target]; inside <= index; ++inside) stretches_[inside].isInLoop = true;
    }
    const bool goesOn = last.kind < MachineKind::Branch || last.kind == MachineKind::Call || last.isConditional;
    if (goesOn && index + 1 < stretches_.size()) stretch.next.push_back(index + 1);
    stretch.mayExit = last.kind == MachineKind::Exit;
  }
}

/// In branches taken.
std::vector<uint32_t> MachineGraph::shortestWayToReturn(uint32_t entry) const {
  std::map<uint32_t, uint32_t> before{{entry, entry}};
  std::deque<uint32_t> open{entry};
  for (; !open.empty(); open.pop_front()) {
    const MachineStretch& stretch = stretches_[open.front()];
    if (code_[stretch.end - 1].kind == MachineKind::Return) break;
    for (const uint32_t next : stretch.next) {
      if (before.try_emplace(next, open.front()).second) open.push_back(next);
    }
  }
  if (open.empty()) return {};
  std::vector<uint32_t> way{open.front()};
  while (way.back() != entry) way.push_back(before.at(way.back()));
  std::ranges::reverse(way);
  return way;
}

/// Paths lead into a function only if it has landmarks, since they could leave it again after any of its calls.
void MachineGraph::linkCalls() {
  std::map<uint32_t, std::vector<uint32_t>> callers;  // By the first stretch of each function.
  for (uint32_t index = 0; index + 1 < stretches_.size(); ++index) {
    const MachineInstruction& last = code_[stretches_[index].end - 1];
    if (last.kind == MachineKind::Call && last.target < code_.size()) callers[stretchOf_[last.target]].push_back(index);
  }
  for (auto function = callers.begin(); function != callers.end(); ++function) {
    const auto& [entry, calls] = *function;
    const size_t end = std::next(function) == callers.end() ? stretches_.size() : std::next(function)->first;
    const std::span<MachineStretch> body = std::span(stretches_).subspan(entry, end - entry);
    if (std::ranges::all_of(body, [](const MachineStretch& stretch) { return stretch.landmarks.empty(); })) {
      const std::vector<uint32_t> way = shortestWayToReturn(entry);
      for (const uint32_t call : calls) stretches_[call].routine = way;
      continue;
    }
    for (const uint32_t call : calls) stretches_[call].next.push_back(entry);
    for (MachineStretch& stretch : body) {
      stretch.isInLoop = true;  // It may be called again.
      if (code_[stretch.end - 1].kind != MachineKind::Return) continue;
      for (const uint32_t call : calls) stretch.next.push_back(call + 1);
    }
  }
}

/// A branch through a table goes to the stretches that nothing else leads to.
void MachineGraph::linkTables() {
  std::vector<bool> isReached(stretches_.size());
  isReached[0] = true;
  for (const MachineStretch& stretch : stretches_) {
    for (const uint32_t next : stretch.next) isReached[next] = true;
    if (!stretch.routine.empty()) isReached[stretch.routine.front()] = true;
  }
  for (MachineStretch& stretch : stretches_) {
    const MachineInstruction& last = code_[stretch.end - 1];
    if (last.kind != MachineKind::Branch || last.target != kUnknownTarget) continue;
    for (uint32_t index = 0; index < stretches_.size(); ++index) {
      if (!isReached[index]) stretch.next.push_back(index);
    }
  }
}

void MachineGraph::addSyncLandmarks() {
  std::map<std::pair<int, MachineKind>, Landmark> found;
  for (uint32_t index = 0; index < code_.size(); ++index) {
    const MachineInstruction& made = code_[index];
    if (!isSync(made.kind) || made.ptx == nullptr) continue;
    Landmark& landmark = found[{made.ptx->ptxLine, made.kind}];
    landmark.isSure = true;
    landmark.copies.push_back(index);
  }
  for (const auto& [key, landmark] : found) syncLandmarks_[key] = addLandmark(landmark);
}

uint32_t MachineGraph::syncLandmarkOf(const ptx::Instruction* instruction, MachineKind kind) const {
  if (instruction == nullptr) return kNoLandmark;
  const auto found = syncLandmarks_.find({instruction->ptxLine, kind});
  return found == syncLandmarks_.end() ? kNoLandmark : found->second;
}

uint32_t MachineGraph::addLandmark(const Landmark& chosen) {
  const auto landmark = static_cast<uint32_t>(places_.size());
  sure_.push_back(chosen.isSure);
  std::vector<uint32_t>& places = places_.emplace_back();
  for (const uint32_t copy : chosen.copies) {
    std::vector<MachineStretch::Held>& held = stretches_[stretchOf_[copy]].landmarks;
    if (held.empty() || held.back().landmark != landmark) {
      held.push_back({.landmark = landmark});
      places.push_back(stretchOf_[copy]);
    }
    ++held.back().copies;
    held.back().isOptional |= code_[copy].isConditional && code_[copy].kind != MachineKind::Branch;
  }
  return landmark;
}

}  // namespace warpdial::estimate
