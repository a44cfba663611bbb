#include "engine/gpu/stall_reasons.h"

#include <map>

namespace warpdial {

std::optional<Cause> causeOfStall(std::string_view counter) {
  constexpr std::string_view kPrefix = "smsp__pcsamp_warps_issue_stalled_";
  if (!counter.starts_with(kPrefix) || counter.ends_with("_not_issued")) return std::nullopt;
  static const std::map<std::string_view, Cause> causes{
      {"selected", Cause::Running},
      {"not_selected", Cause::Running},
      {"long_scoreboard", Cause::Memory},
      {"drain", Cause::Memory},
      {"lg_throttle", Cause::MemoryQueue},
      {"tex_throttle", Cause::MemoryQueue},
      {"short_scoreboard", Cause::Shared},
      // This queue leads to shared memory and the special functions, and it is what bank conflicts fill.
      {"mio_throttle", Cause::Shared},
      {"imc_miss", Cause::Shared},
      {"barrier", Cause::Barrier},
      {"membar", Cause::Barrier},
      {"sleeping", Cause::Barrier},
      {"math_pipe_throttle", Cause::Pipe},
      {"dispatch_stall", Cause::Pipe},
      {"gmma", Cause::Wgmma},
      {"warpgroup_arrive", Cause::Wgmma},
      {"wait", Cause::Dependency},
      {"branch_resolving", Cause::Branch},
      {"no_instructions", Cause::Branch},
  };
  // The time of "misc", or of a reason that a later GPU adds, must still count on its instruction.
  const auto found = causes.find(counter.substr(kPrefix.size()));
  return found == causes.end() ? Cause::Running : found->second;
}

}  // namespace warpdial
