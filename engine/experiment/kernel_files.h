// Makes a catalogue kernel of the files of its folder, wherever those come from.
#pragma once

#include "engine/experiment/manifest.h"

namespace warpdial {

constexpr std::string_view kManifestName = "manifest.json";
constexpr std::string_view kRecordingsFolder = "recordings/";

/// Reads a kernel's files into a manifest whose program is isolated (see Program::isolated). `id` serves where the
/// manifest has none, and `folder` names it in errors.
Manifest manifestOf(KernelFiles files, const std::string& id, const std::string& folder);

/// Whether two kernels run the same code on the same data at any settings, even if their descriptions differ.
bool behaveAlike(const Manifest& one, const Manifest& other);

}  // namespace warpdial
