// The .warpdial format, which docs/files.md describes. Every later version must read each earlier format whole.
#pragma once

#include "engine/saved/saved.h"

namespace warpdial {

constexpr int kSavedFormat = 2;
constexpr uint64_t kMaxSavedBytes = uint64_t{1} << 30;

/// Only a recovery file, which this user's own Warpdial wrote, may name files on this machine.
enum class Trust : uint8_t { Stranger, Own };

/// Fails where it would be over the limit. A recovery file is for edits, and holds nothing of a program's run.
std::string serialise(const SavedExperiment& saved, Trust trust = Trust::Stranger);
/// Fails with the cause, and with the field where one is at fault.
SavedExperiment parseSaved(std::string_view bytes, std::string_view fileName, Trust trust = Trust::Stranger);
SavedExperiment loadSaved(const std::filesystem::path& path, Trust trust = Trust::Stranger);

}  // namespace warpdial
