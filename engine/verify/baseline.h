// Tells which findings are new or worse than in an earlier `--json`. That holds no source, and lines move, so a finding
// is known by its kind and its array, and a cost by its multiple of the ideal.
#pragma once

#include <map>
#include <set>

#include "engine/experiment/json.h"

namespace warpdial {

struct ReportedFinding {
  std::string kind{};
  bool isError = false;
  std::vector<int64_t> lines{};
  std::string message{};
  std::string buffer{};     ///< Empty where the message names none.
  std::string operation{};  ///< Only for a costly access.
  // The wavefronts, sectors or reads of a costly access.
  double cost = 0;
  double idealCost = 0;
  double degree = 0;      ///< Of the worst request's bank conflict; 0 where the message does not say.
  double localBytes = 0;  ///< Spilled or on the stack, for `local-memory`.
};

/// The JSON of one launch, as far as a baseline needs it.
struct ReportedResult {
  std::string kernel{};
  std::map<std::string, std::string> settings{};  ///< By the names that --over takes.
  std::vector<std::string> swept{};               ///< Those that make it one point of a sweep.
  double blocks = 0;
  double tracedBlocks = 0;
  std::set<std::string> buffers{};
  std::vector<ReportedFinding> findings{};
};

ReportedResult readReportedResult(const Field& result);

/// The result of `trace` or `run`, or those of a sweep's points. Fails with the cause for any other file.
std::vector<ReportedResult> parseBaseline(std::string_view bytes, std::string_view fileName);

/// The baseline's only result, or the point of its sweep that has the same values. Null if it has no such point.
const ReportedResult* findInBaseline(const std::vector<ReportedResult>& baseline, const ReportedResult& now);

enum class Change : uint8_t { Old, Worse, New };
constexpr Names<Change, 3> kChangeNames{{"old", "worse", "new"}};

/// For each of `now`'s findings. Each old finding excuses one at most.
std::vector<Change> changesSince(const ReportedResult& old, const ReportedResult& now);

}  // namespace warpdial
