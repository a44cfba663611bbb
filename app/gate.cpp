#include "app/gate.h"

#include "app/text_output.h"
#include "engine/base/error.h"

namespace warpdial::app {

Gate::Gate(const Options& options) : target_(options.target) {
  for (const std::string& list : options.failOn) {
    for (const std::string_view name : split(list, ',')) {
      const auto kind = kFindingKindNames.find(
          name == "serialized" ? "serialised" : (name == "uninitialised" ? "uninitialized" : name));
      if (!kind && name != "all")
        fail("--fail-on: there is no finding '{}'; there are {}, and all", name, kFindingKindNames.list());
      for (size_t i = 0; i < kFindingKindNames.names.size(); ++i) {
        if (!kind || *kind == static_cast<FindingKind>(i)) kinds_.insert(static_cast<FindingKind>(i));
      }
    }
  }
}

std::string Gate::fileOf(const Plan& plan) const {
  const auto& file = plan.manifest->file;
  return file && !file->request.path.empty() && plan.kernel->header.empty() ? target_ : sourceName(plan);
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
