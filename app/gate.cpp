#include "app/gate.h"

#include "app/json_output.h"
#include "app/text_output.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"

namespace warpdial::app {

Gate::Gate(const Options& options) : target_(options.target), baselinePath_(options.baseline) {
  constexpr uint64_t kMostBaselineBytes = 256 << 20;
  for (const std::string& list : options.failOn) {
    for (const std::string_view name : split(list, ',')) add(name);
  }
  if (!baselinePath_) return;
  if (kinds_.empty()) fail("--baseline needs --fail-on, such as --fail-on all");
  try {
    baseline_ = parseBaseline(readFile(*baselinePath_, kMostBaselineBytes), *baselinePath_);
  } catch (const Error& error) {
    fail("--baseline: {}", error.what());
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

void Gate::printOnce(const std::string& line) const {
  if (printed_.insert(line).second) fmt::print(stderr, "{}", line);
}

std::vector<Change> Gate::changesIn(const Result& result) const {
  std::vector<Change> allNew(result.trace.findings.size(), Change::New);
  if (!baselinePath_ || allNew.empty()) return allNew;
  Json json;
  addResult(json, result);
  ReportedResult now = readReportedResult(Field(json, target_));
  const ReportedResult* old = findInBaseline(baseline_, now);
  if (old == nullptr) {
    printOnce(
        fmt::format("warpdial: the sweep in {} has no such point, so all its findings are new\n", *baselinePath_));
    return allNew;
  }
  if (old->kernel != now.kernel)
    printOnce(
        fmt::format("warpdial: {} is of the kernel {}, and this is {}\n", *baselinePath_, old->kernel, now.kernel));
  // Blocks at the edge of the data weigh more in a sample, so the costs of a sample are set against a sample's.
  if (old->tracedBlocks < old->blocks && now.tracedBlocks > old->tracedBlocks && now.tracedBlocks >= now.blocks) {
    TraceReport trace = traceAndAnalyse(result.plan.job(), {.checksGlobalMemory = false});
    Json sample;
    addResult(sample, {.plan = result.plan, .trace = std::move(trace)});
    for (const char* key : {"accesses", "traced_blocks"}) json[key] = sample[key];
    now = readReportedResult(Field(json, target_));
  }
  return changesSince(*old, now);
}

void Gate::addChanges(Json& json, const Result& result) const {
  if (!baselinePath_) return;
  const std::vector<Change> changes = changesIn(result);
  for (size_t i = 0; i < changes.size(); ++i) json["findings"][i]["baseline"] = kChangeNames[changes[i]];
}

bool Gate::refuses(const Result& result, Print print) const {
  if (kinds_.empty()) return false;
  const TraceReport& trace = result.trace;
  if (!trace.unfollowed.empty()) fail("--fail-on cannot judge a kernel that was not traced: {}", trace.unfollowed);
  const std::vector<Change> changes = changesIn(result);
  bool found = false;
  for (size_t i = 0; i < trace.findings.size(); ++i) {
    Finding finding = trace.findings[i];
    const bool counts = kinds_.contains(finding.kind) || (baselinePath_ && finding.isError());
    if (!counts) continue;
    if (changes[i] == Change::Old) {
      if (finding.isError())
        printOnce(fmt::format("warpdial: the {} on line {} is in {} already\n", finding.kindName(), finding.line,
                              baselinePath_.value_or("")));
      continue;
    }
    found = true;
    if (baselinePath_) finding.message += fmt::format(" [{} since {}]", kChangeNames[changes[i]], *baselinePath_);
    if (print == Print::Always || baselinePath_) printOnce(findingLine(finding, fileOf(result.plan)));
  }
  if (trace.truncated && !found)
    printOnce(
        "warpdial: the check was cut short, and the rest may hold any finding. --fail-on incomplete fails on that\n");
  return found;
}

}  // namespace warpdial::app
