// --fail-on: the findings that make a command fail, for CI and graders.
#pragma once

#include <set>

#include "app/options.h"
#include "engine/plan/plan.h"

namespace warpdial::app {

class Gate {
 public:
  /// Fails if --fail-on names an unknown kind of finding.
  explicit Gate(const Options& options);

  enum class Print : uint8_t { Never, Always };
  /// Whether the result has a finding that --fail-on names. Print::Always prints each once, on standard error.
  bool refuses(const Result& result, Print print) const;

  /// The file as the user named it, so that an editor or a CI system can find it.
  std::string fileOf(const Plan& plan) const;

 private:
  void add(std::string_view name);

  std::string target_;
  std::set<FindingKind> kinds_;
  mutable std::set<std::string> printed_;
};

}  // namespace warpdial::app
