#include "engine/fix/other_kernels.h"

#include <algorithm>

#include "engine/source/launches.h"

namespace warpdial::fix {

using source::Declaration;

bool splitsOtherKernel(const source::Unit& unit, const Declaration& kernel, const std::set<size_t>& edited) {
  const auto isOwn = [&](size_t at) { return at >= kernel.tokens[0].from && at < kernel.tokens.back().to; };
  if (std::ranges::all_of(edited, isOwn)) return false;
  return std::ranges::any_of(unit.kernels(), [&](const Declaration* other) {
    if (other == &kernel) return false;
    std::set<size_t> reached;
    for (const Declaration* needed : unit.neededBy({other})) {
      for (const source::Token& token : needed->tokens) {
        if (const auto at = unit.offsetInSource(token); at && edited.contains(*at)) reached.insert(*at);
      }
    }
    return !reached.empty() && reached != edited;
  });
}

bool variesByInstance(const source::Unit& unit, const Declaration& kernel, source::Tokens extent) {
  std::set<std::optional<int64_t>> values;
  for (const source::LaunchSite& site : findLaunches(unit, kernel)) {
    std::vector<std::string> arguments;
    arguments.reserve(site.templateArguments.size());
    for (const source::Tokens argument : site.templateArguments) arguments.push_back(argument.spelled());
    values.insert(source::constantValue(unit, extent, source::templateValues(kernel, '<' + join(arguments, ", ") + '>'),
                                        kernel.tokens));
  }
  return values.size() > 1;
}

}  // namespace warpdial::fix
