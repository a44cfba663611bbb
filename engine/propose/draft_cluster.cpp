// The cluster of a draft.
#include <fmt/core.h>

#include "engine/propose/drafting.h"

namespace warpdial::propose {
namespace {

bool hasInstruction(const CompiledKernel& kernel, auto matches) {
  const std::set<std::string> reached = kernel.module.reachableFrom(kernel.entry().name);
  return std::ranges::any_of(kernel.module.functions, [&](const ptx::Function& function) {
    const bool runs = &function == &kernel.entry() || reached.contains(function.name);
    return runs && std::ranges::any_of(function.instructions, matches);
  });
}

bool reachesOtherBlocks(const ptx::Instruction& instruction) {
  return instruction.opcode == "mapa" || instruction.has("multicast");
}

bool knowsOfClusters(const ptx::Instruction& instruction) {
  const auto isClusterRegister = [](const ptx::Operand& operand) {
    return operand.name.starts_with("%cluster") || operand.name.starts_with("%ncluster");
  };
  return reachesOtherBlocks(instruction) || (instruction.opcode == "barrier" && instruction.has("cluster")) ||
         std::ranges::any_of(instruction.operands, isClusterRegister);
}

/// From `attribute.val.clusterDim.x = 2;` and its like. Absent unless the file gives one shape, in sure numbers.
std::optional<Extents> readHostsCluster(Drafting& draft) {
  const source::Tokens tokens = draft.host.tokens();
  std::array<std::optional<std::string>, 3> sides;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "clusterDim" || tokens[at + 1] != "." || tokens[at + 3] != "=") continue;
    const size_t axis = kAxisNames.find(tokens[at + 2].text);
    const source::MaybeFormula side = draft.reader.value(tokens.slice(at + 4, tokens.find({";"}, at)));
    if (axis >= sides.size() || !side || !side->isSure || side->value < 1) return std::nullopt;
    std::string text = fmt::format("{:.0f}", side->value);
    if (draft.manifest.findKnob(side->text) != nullptr) text = side->text;
    if (sides[axis].value_or(text) != text) return std::nullopt;
    sides[axis] = text;
  }
  if (!sides[0]) return std::nullopt;
  return Extents{sides[0].value_or("1"), sides[1].value_or("1"), sides[2].value_or("1")};
}

}  // namespace

Extents addCluster(Drafting& draft) {
  const ptx::Function& entry = draft.kernel.entry();
  if (draft.request.cluster) return *draft.request.cluster;
  if (const auto own = entry.requiredCluster; own && own->count() != 0)
    return {std::to_string(own->x), std::to_string(own->y), std::to_string(own->z)};
  Extents& cluster = draft.manifest.cluster;
  if (!entry.needsCluster && !hasInstruction(draft.kernel, knowsOfClusters)) return cluster;
  // Neither `<<<…>>>` nor a grid that was given alone can say anything of clusters.
  const bool hasPlainLaunch = draft.request.grid || !draft.site.grid.empty();
  if (const auto hosts = readHostsCluster(draft)) {
    cluster = *hosts;
    draft.file.notes.push_back(fmt::format("took clusters of {} from the host's clusterDim", spellExtents(cluster)));
  } else if (entry.needsCluster || (!hasPlainLaunch && hasInstruction(draft.kernel, reachesOtherBlocks))) {
    cluster[0] = std::to_string(std::min(2U, entry.maxClusterBlocks.value_or(2)));
    draft.file.notes.push_back(fmt::format("guessed clusters of {} blocks; --cluster gives another size", cluster[0]));
  }
  return cluster;
}

}  // namespace warpdial::propose
