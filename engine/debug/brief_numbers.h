// Rounds the numbers in a value's text, for where there is little room.
#pragma once

#include <string>

namespace warpdial::debug {

/// "{1.547, 2}" for "{1.5470574, 2}". A number that would then pass for a whole one, as 0.99999994 would, stays as it
/// is.
std::string withBriefNumbers(std::string_view text);

/// "1.547 → 2.57", with all their digits if the rounding would hide the change.
std::string describeChange(const std::string& before, const std::string& after);

}  // namespace warpdial::debug
