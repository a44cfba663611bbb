// Remembers what each tensor map that the driver has made stands for, as the driver's layout is not published.
#pragma once

#include "engine/program/capture/libraries.h"

namespace warpdial::injection {

/// Each driver call is given here, as it starts and as it ends.
void followTensorMaps(CUpti_CallbackId call, const CUpti_CallbackData& data);

/// Puts Warpdial's form in the place of each such map. Maps are looked for at multiples of `step`.
void translateTensorMaps(std::string& bytes, size_t step);

}  // namespace warpdial::injection
