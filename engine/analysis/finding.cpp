#include "engine/analysis/finding.h"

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

Severity Finding::severity() const { return infoOf(kind).severity; }

std::vector<int> Finding::lines() const {
  if (otherLine == 0 || otherLine == line) return {line};
  return {line, otherLine};
}

}  // namespace warpdial
