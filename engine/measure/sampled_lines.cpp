#include "engine/measure/sampled_lines.h"

#include <cmath>
#include <numeric>

#include "engine/base/error.h"
#include "engine/compile/machine_instructions.h"
#include "engine/estimate/sm_simulation.h"

namespace warpdial {
namespace {

/// The part of the waits for shared memory that conflicts cause. Absent where there are no such waits.
std::optional<double> conflictPart(const ByCause& times) {
  const double conflict = times[static_cast<size_t>(Cause::Conflict)];
  const double both = conflict + times[static_cast<size_t>(Cause::Shared)];
  if (both <= 0) return std::nullopt;
  return conflict / both;
}

const LineTime* findLineTime(const LineTimes& times, int line) {
  const auto found = std::ranges::find(times.lines, line, &LineTime::line);
  return found == times.lines.end() ? nullptr : &*found;
}

/// The GPU reports a wait for wgmma as one at a barrier. It reports a wait at an mbarrier as one for memory or, once
/// the warp has been put to sleep, as sleep, which counts as a barrier too.
void nameAsynchronousWaits(std::span<const MachineInstruction> code, InstructionTimes& samples) {
  const auto rename = [&](uint32_t index, Cause reported, Cause cause) {
    samples[index][static_cast<size_t>(cause)] += std::exchange(samples[index][static_cast<size_t>(reported)], 0);
  };
  for (uint32_t index = 0; index < code.size(); ++index) {
    const MachineKind kind = code[index].kind;
    if (kind == MachineKind::WaitAtMbarrier) {
      rename(index, Cause::Memory, Cause::Mbarrier);
      rename(estimate::placeOfWait(code, index), Cause::Memory, Cause::Mbarrier);
    }
    if (index > 0 && code[index - 1].kind == MachineKind::Barrier) continue;
    if (kind == MachineKind::WaitAtMbarrier) rename(index, Cause::Barrier, Cause::Mbarrier);
    if (kind == MachineKind::WaitForProducts) rename(index, Cause::Barrier, Cause::Wgmma);
  }
}

}  // namespace

LineTimes linesOfSamples(const CompiledKernel& kernel, InstructionTimes samples, const LineTimes& estimated) {
  const std::vector<MachineInstruction> instructions = readMachineInstructions(kernel);
  if (instructions.empty()) fail("the kernel's machine code cannot be read");
  // A warp that is ending is seen at the padding after its EXIT.
  for (size_t i = instructions.size(); i < samples.size(); ++i) {
    ByCause& last = samples[instructions.size() - 1];
    std::ranges::transform(last, samples[i], last.begin(), std::plus());
  }
  samples.resize(instructions.size());
  nameAsynchronousWaits(instructions, samples);
  double total = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    total = std::accumulate(samples[i].begin(), samples[i].end(), total);
    std::optional<double> part;
    if (i < estimated.instructionShares.size()) part = conflictPart(estimated.instructionShares[i]);
    // The model may have put the wait on another instruction of the line.
    if (const LineTime* line = findLineTime(estimated, instructions[i].line); !part && line != nullptr)
      part = conflictPart(line->causes);
    double& shared = samples[i][static_cast<size_t>(Cause::Shared)];
    const double conflict = shared * part.value_or(0);
    shared -= conflict;
    samples[i][static_cast<size_t>(Cause::Conflict)] += conflict;
  }
  if (total <= 0) fail("the launch was too short for the GPU to take a sample of it");

  LineTimes measured = lineTimesOf(kernel, std::move(samples), estimated.instructionRuns, Origin::Measured);
  if (measured.lines.empty()) fail("the kernel's machine code does not say which lines it comes from");
  measured.samples = std::llround(total);
  for (LineTime& line : measured.lines) {
    if (const LineTime* modelled = findLineTime(estimated, line.line)) line.waitsForLine = modelled->waitsForLine;
  }
  return measured;
}

}  // namespace warpdial
