// Sets one run of a kernel against another.
#pragma once

#include "engine/explore/measurement.h"

namespace warpdial {

/// Work over time: the kernel's own rate where it has one, and else GB/s.
double speedOf(const Manifest& manifest, const Timing& timing);
std::string speedUnit(const Manifest& manifest);

/// "1.33 ms before, 774 µs after: 1.72× as fast." It says so too when the change is within the spread of the runs.
std::string describeGain(const Timing& before, const Timing& after);

/// "1.81× the pinned run's speed, with padding 0 → 1"
std::string describeAgainstPin(const Manifest& manifest, const Settings& pinned, const Timing& pinnedTiming,
                               const Settings& settings, const std::optional<Timing>& timing, bool edited = false);

}  // namespace warpdial
