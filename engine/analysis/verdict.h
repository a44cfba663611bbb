// What a trace allows one to say of a launch as a whole, and how much was looked at.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial {

/// The first of these that applies. Sampled means that some blocks were not checked.
enum class LaunchVerdict : uint8_t { Errors, Incomplete, Sampled, Clean };
constexpr Names<LaunchVerdict, 4> kLaunchVerdictNames{{"errors", "incomplete", "sampled", "clean"}};

LaunchVerdict verdictOf(const TraceReport& report, const Launch& launch);

/// "No error in the 5 of 1,024 blocks that were checked."
std::string describeVerdict(const TraceReport& report, const Launch& launch);

}  // namespace warpdial
