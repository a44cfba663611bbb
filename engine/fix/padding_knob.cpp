#include "engine/fix/padding_knob.h"

#include "engine/analysis/array_names.h"

namespace warpdial {
namespace {

const Knob* knobThatPads(const Plan& plan, const std::string& array) {
  for (const std::string_view line : split(plan.program().source, '\n')) {
    if (line.find("__shared__") == std::string_view::npos) continue;
    const size_t start = line.find(' ' + array + '[');
    if (start == std::string_view::npos) continue;
    const std::string_view declared = line.substr(start, line.find_first_of(",;", start) - start);
    for (const auto* names : {&plan.manifest->defines, &plan.manifest->constants}) {
      for (const auto& [name, expression] : *names) {
        if (declared.ends_with("+ " + name + ']')) return plan.manifest->findKnob(expression);
      }
    }
  }
  return nullptr;
}

}  // namespace

std::optional<PaddingChoice> choosePadding(const Result& result, int region) {
  const Plan& plan = result.plan;
  if (plan.manifest->isUsersCode() || region == kNoRegion) return std::nullopt;
  const Knob* knob = knobThatPads(plan, result.trace.regions[region].name);
  if (knob == nullptr) return std::nullopt;
  const NamedArray array = ArrayNames(plan.job(), result.trace.regions).ofRegion(region);
  if (array.extents.size() < 2 || array.elementBytes == 0 || array.extents.back() == 0) return std::nullopt;

  std::vector<std::pair<Site, Request>> costliest;
  uint64_t ideal = 0;
  for (const AccessSummary& access : result.trace.accesses) {
    if (access.site.region != region || access.kept.empty()) continue;
    const auto worst = std::ranges::max_element(access.kept, {}, [](const auto& kept) { return kept.cost.actual; });
    costliest.emplace_back(access.site, worst->request);
    ideal += worst->cost.ideal;
  }
  const int64_t present = plan.settings.knobs.at(knob->id);
  const auto wavefrontsAt = [&](int64_t padding) {
    const uint64_t rowBytes = array.extents.back() * array.elementBytes;
    const auto added = static_cast<uint64_t>(padding - present) * array.elementBytes;  // It wraps, for fewer.
    uint64_t sum = 0;
    for (auto [site, request] : costliest) {
      if (added % site.bytes != 0) return UINT64_MAX;  // The access would be split.
      for (uint64_t& address : request.addresses) address += (address - array.bounds.base) / rowBytes * added;
      request.step = Request::kUneven;
      sum += costOf(site, request).actual;
    }
    return sum;
  };
  PaddingChoice choice{.knob = knob->id, .from = present, .to = present};
  uint64_t fewest = wavefrontsAt(present);
  for (const int64_t padding : knob->stops) {
    if (fewest == ideal) break;
    if (const uint64_t wavefronts = wavefrontsAt(padding); wavefronts < fewest)
      std::tie(choice.to, fewest) = std::pair(padding, wavefronts);
  }
  if (choice.to == present) return std::nullopt;
  return choice;
}

}  // namespace warpdial
