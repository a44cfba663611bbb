#include "app/gate.h"

#include "app/text_output.h"
#include "engine/base/error.h"

namespace warpdial::app {

Gate::Gate(const Options& options) : target_(options.target) {
  for (const std::string& list : options.failOn) {
    for (const std::string_view name : split(list, ',')) add(name);
  }
}

void Gate::add(std::string_view name) {
  if (name == "serialized") name = "serialised";
  if (name == "uninitialised") name = "uninitialized";
  std::vector<std::string> names;
  for (const FindingKindInfo& row : kFindingKinds) {
    if (name == row.name || name == "all") kinds_.insert(row.kind);
    names.emplace_back(row.name);
  }
  if (name != "all" && std::ranges::count(names, name) == 0)
    fail("--fail-on: there is no finding '{}'; there are {}, and all", name, join(names, ", "));
}

std::string Gate::fileOf(const Plan& plan) const {
  const bool hasPath = plan.manifest->isFile() && !plan.manifest->file().request.path.empty();
  if (hasPath && plan.kernel->header.empty()) return target_;
  return sourceName(plan);
}

bool Gate::refuses(const Result& result, Print print) const {
  if (kinds_.empty()) return false;
  if (!result.trace.unfollowed.empty())
    fail("--fail-on cannot judge a kernel that was not traced: {}", result.trace.unfollowed);
  bool found = false;
  for (const Finding& finding : result.trace.findings) {
    if (!kinds_.contains(finding.kind)) continue;
    found = true;
    const std::string line = findingLine(finding, fileOf(result.plan));
    if (print == Print::Always && printed_.insert(line).second) fmt::print(stderr, "{}", line);
  }
  return found;
}

}  // namespace warpdial::app
