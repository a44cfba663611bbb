// What the options say is to be looked at.
#pragma once

#include "app/options.h"
#include "engine/saved/saved.h"

namespace warpdial::app {

/// The catalogue, with the kernels of --kernels and of the standing folders. Warns of any kernel that is left out.
Catalogue catalogueFor(const Options& options);
/// " --kernels FOLDER", for a command that is suggested.
std::string folderOptions(const Options& options);

struct Target {
  Catalogue catalogue;
  // One of the two, with the options applied.
  std::shared_ptr<const Manifest> kernel{};
  std::optional<FileRequest> file{};
  std::optional<SavedExperiment> saved{};  ///< The experiment that the target came from, if any.
};

/// A saved experiment's measurements go into the store.
Target targetOf(const Options& options, MeasurementStore& store);

/// " --launch N" for a launch of a saved run, for a command that is suggested.
std::string launchOption(const Target& target);

/// Applies --set and the launch to the saved settings, or else to the kernel's own.
Settings settingsFor(const Options& options, const Target& target, const Manifest& manifest);

/// Whether any option changes the kernel, its launch or its knobs.
bool changesTarget(const Options& options);

/// Reads "KNOB" or "KNOB=A,B,C". The values become the stops of the axis, in the order given.
Axis parseSweptAxis(const Manifest& manifest, std::string_view text);

}  // namespace warpdial::app
