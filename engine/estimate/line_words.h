// The times by line in plain words. The window, the exports and the command line all say them alike.
#pragma once

#include "engine/estimate/line_times.h"
#include "engine/plan/plan.h"

namespace warpdial {

struct Estimate;

constexpr Names<Cause, 11> kCauseTitles{{"running", "waiting for memory", "full memory queue", "shared or special unit",
                                         "bank conflicts", "barrier", "busy pipe", "waiting for a result", "branching",
                                         "mbarrier", "waiting for wgmma"}};

/// A smaller share of the time rounds to 0%.
constexpr double kLeastShownShare = 0.005;

constexpr std::string_view kShareCaveat = "A share is not what removing the line would save.";

/// "41%" or "<1%"
std::string formatShare(double share);

/// "waiting for memory, for the load on line 7"
std::string describeCause(const LineTime& line);

/// "41% of the warps' time, estimated: waiting for memory, for the load on line 7; 12,582,912 machine instructions"
std::string describeLineTime(const LineTime& line, Origin origin);

/// "By cause: waiting for memory 35%, running 6%", the largest first. Empty where only one cause counts.
std::string listCauses(const LineTime& line);

/// What to try against the line's main cause, as a sentence. `estimate` may be null.
std::string adviceFor(const LineTime& line, const TraceReport& trace, const Estimate* estimate);

/// The texts of the lines that a plan's line numbers refer to, which are a header's where the kernel is in one.
class LineTexts {
 public:
  /// The plan must outlive it.
  explicit LineTexts(const Plan& plan);

  /// On one line, with single spaces. Past `mostCharacters` it ends in "…". Empty for a line that is not there.
  std::string of(int line, size_t mostCharacters = SIZE_MAX) const;

 private:
  std::vector<std::string_view> lines_;
};

}  // namespace warpdial
