#include "ui/model/matrix_choice.h"

#include "engine/analysis/banks.h"
#include "engine/analysis/pipeline_log.h"

namespace warpdial::ui {
namespace {

bool hasFragments(const ptx::Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (opcode == "wgmma") return instruction.has("mma_async");
  return opcode == "mma" || opcode == "wmma" || opcode == "ldmatrix" || opcode == "stmatrix" || opcode == "movmatrix";
}

/// The matrix that the chosen lane gives a row of, and else the costliest.
SharedTile tileOfAccess(const Scene& scene, const AccessSummary& access) {
  Scene chosen{.result = scene.result, .selection = scene.selection, .step = scene.step};
  chosen.selection.access = AccessKey::of(access);
  chosen.selection.line = access.site.line;
  const Focus focus = chosen.sharedFocus();
  const Request& request =
      (focus.access == &access && focus.kept != nullptr ? *focus.kept : access.kept.front()).request;
  const BankUse use = analyseBanks(request, access.site);
  const auto* costliest =
      std::ranges::max_element(use.words, {}, [](const auto& banks) { return std::ranges::max(banks); });
  auto matrix = static_cast<unsigned>(costliest - use.words.data());
  if (const auto lane = scene.selection.lane; lane && hasLane(request.lanes, *lane)) matrix = *lane / SharedTile::kRows;
  if (!hasLane(request.lanes, matrix * SharedTile::kRows)) matrix = 0;
  return tileOfMatrix(scene.result->trace, access, request, matrix);
}

std::vector<SharedTile> tilesOnLine(const Scene& scene, int line) {
  const TraceReport& trace = scene.result->trace;
  std::vector<SharedTile> tiles;
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.line == line && isTileAccess(access)) tiles.push_back(tileOfAccess(scene, access));
  }
  if (trace.pipeline)
    std::ranges::copy_if(trace.pipeline->tiles, std::back_inserter(tiles),
                         [&](const SharedTile& tile) { return tile.line == line; });
  return tiles;
}

}  // namespace

bool hasMatrixInstruction(const TraceReport& trace) {
  return std::ranges::any_of(trace.issued,
                             [](const auto& issued) { return issued.second > 0 && hasFragments(*issued.first); });
}

bool hasSharedTile(const TraceReport& trace) {
  return (trace.pipeline && !trace.pipeline->tiles.empty()) || std::ranges::any_of(trace.accesses, isTileAccess);
}

bool isMatrixProduct(const ptx::Instruction& instruction) {
  return instruction.opcode == "mma" || instruction.has("mma") || instruction.has("mma_async");
}

std::vector<const ptx::Instruction*> matrixInstructionsFor(const Scene& scene) {
  const std::optional<int> chosen = scene.chosenLine();
  const auto rankOf = [&](const auto& issued) {
    const auto& [instruction, count] = issued;
    return std::tuple(instruction->line == chosen, isMatrixProduct(*instruction), count, -instruction->ptxLine);
  };
  auto issued = scene.result->trace.issued;
  std::erase_if(issued, [](const auto& one) { return one.second == 0 || !hasFragments(*one.first); });
  std::ranges::sort(issued, std::greater(), rankOf);
  std::vector<const ptx::Instruction*> forms;
  for (const auto& one : issued) {
    const ptx::Instruction& instruction = *one.first;
    const auto isAlike = [&](const ptx::Instruction* other) { return other->modifiers == instruction.modifiers; };
    if (instruction.line == issued.front().first->line && std::ranges::none_of(forms, isAlike))
      forms.push_back(&instruction);
  }
  return forms;
}

std::vector<SharedTile> sharedTilesFor(const Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  if (const auto line = scene.chosenLine()) {
    if (std::vector<SharedTile> tiles = tilesOnLine(scene, *line); !tiles.empty()) return tiles;
  }
  const AccessSummary* costliest = nullptr;
  for (const AccessSummary& access : trace.accesses) {
    if (isTileAccess(access) && (costliest == nullptr || access.worst.ratio() > costliest->worst.ratio()))
      costliest = &access;
  }
  const bool hasCopy = trace.pipeline && !trace.pipeline->tiles.empty();
  // In a kernel with TMA or wgmma, a matrix access with no conflict is only a sideshow.
  const bool isSideshow = costliest != nullptr && !costliest->isCostly() && hasCopy &&
                          trace.pipeline->tiles.front().origin != SharedTile::Origin::AsyncCopy;
  if (costliest != nullptr && !isSideshow) return tilesOnLine(scene, costliest->site.line);
  if (hasCopy) return tilesOnLine(scene, trace.pipeline->tiles.front().line);
  return {};
}

}  // namespace warpdial::ui
