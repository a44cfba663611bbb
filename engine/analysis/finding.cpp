#include "engine/analysis/finding.h"

#include <set>
#include <stdexcept>

namespace warpdial {
namespace {

const FindingKindInfo& infoOf(FindingKind kind) {
  const auto* row = std::ranges::find(kFindingKinds, kind, &FindingKindInfo::kind);
  if (row == kFindingKinds.end()) throw std::logic_error("a FindingKind has no row in kFindingKinds");
  return *row;
}

}  // namespace

std::string_view Finding::kindName() const { return infoOf(kind).name; }

Severity Finding::severity() const {
  if (restsOnGuess) return std::max(infoOf(kind).severity, Severity::Warning);
  return infoOf(kind).severity;
}

std::vector<int> Finding::lines() const {
  std::set<int> all(moreLines.begin(), moreLines.end());
  all.insert(line);
  if (otherLine != 0) all.insert(otherLine);
  return {all.begin(), all.end()};
}

}  // namespace warpdial
