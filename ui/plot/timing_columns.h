// The columns that any table of measurements ends in.
#pragma once

#include "engine/base/table.h"
#include "engine/measure/measurement.h"

namespace warpdial::ui {

std::vector<std::string> withTimingColumns(std::vector<std::string> heading, const Manifest& manifest);
std::vector<std::string> withTiming(std::vector<std::string> row, const Measurement& measurement,
                                    const Manifest& manifest);

}  // namespace warpdial::ui
