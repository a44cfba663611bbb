// --fail-on and --baseline: the findings that make a command fail, for CI and graders.
#pragma once

#include <set>

#include "app/options.h"
#include "engine/plan/plan.h"
#include "engine/verify/baseline.h"

namespace warpdial::app {

class Gate {
 public:
  /// Fails if --fail-on names an unknown kind of finding, or the baseline cannot be read.
  explicit Gate(const Options& options);

  enum class Print : uint8_t { Never, Always };
  /// Whether the result fails --fail-on: it has a finding that is named, or its check was not finished. With a baseline
  /// only findings that are new or worse count, and errors too. Print::Always prints each once, on standard error, as
  /// does a baseline.
  bool refuses(const Result& result, Print print) const;
  /// Whether the result fails on an error, whatever --fail-on names. A baseline leaves errors to `refuses`.
  bool failsOnError(const Result& result) const { return !baselinePath_ && result.trace.hasError(); }

  bool names(FindingKind kind) const { return kinds_.contains(kind); }

  /// With a baseline, says in each of the result's `findings` whether it is old, worse or new.
  void addChanges(Json& json, const Result& result) const;

  /// The file as the user named it, so that an editor or a CI system can find it.
  std::string fileOf(const Plan& plan) const;

 private:
  void add(std::string_view name);
  /// For each of the result's findings. With no baseline, all are new.
  std::vector<Change> changesIn(const Result& result) const;
  void printOnce(const std::string& line) const;

  std::string target_;
  std::set<FindingKind> kinds_;
  std::optional<std::string> baselinePath_;
  std::vector<ReportedResult> baseline_;
  mutable std::set<std::string> printed_;
};

}  // namespace warpdial::app
