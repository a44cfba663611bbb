// Experiments on a program's own data, and whose data any experiment has.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

/// Given data is from the user's arrays and lists. Mixed data has more than one of the other origins.
enum class DataOrigin : uint8_t { Program, Given, MadeUp, Mixed };
constexpr Names<DataOrigin, 4> kDataOriginNames{{"program", "given", "made-up", "mixed"}};

DataOrigin dataOriginOf(const Manifest& manifest);
/// "the program's own", "made up", "the program's own, but for a and b"
std::string describeData(const Manifest& manifest);

/// The launch as the program made it. Null where the manifest is not of a program's launch.
const Experiment* recordedLaunchOf(const Manifest& manifest);

/// The recorded launch with the module, the shape and the named arguments of `changes`. A buffer of `changes` takes
/// the place of the recorded one of its name. The other arguments are filled in once the kernel is compiled.
Experiment onRecordedData(Experiment changes, const Experiment& recorded);

/// One for each value that a script's kernel was compiled with.
std::vector<Knob> knobsOfVariants(const RecordedRun& run);
/// The run at these knobs. Absent where it has no variant for them.
std::optional<Experiment> variantAt(const RecordedRun& run, const KnobValues& knobs);
/// The grid follows the block, so that it has the same threads, unless the settings fix it. Fails where the run has no
/// variant for the knobs.
Experiment instantiateRun(const Manifest& manifest, const Settings& settings);

}  // namespace warpdial
