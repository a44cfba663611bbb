// The sliders that a file's numbers become.
#pragma once

#include "engine/experiment/manifest.h"
#include "engine/source/unit.h"

namespace warpdial::propose {

constexpr int64_t kLargestKnob = int64_t{1} << 40;

/// With stops at powers of two times the value. One that only tunes has fewer.
Knob knobFor(const std::string& id, int64_t value, std::string help, bool tunable);

/// Names that have two values, or that no knob can have, are left out.
std::vector<source::Constant> unambiguous(std::vector<source::Constant> all);

}  // namespace warpdial::propose
