// Measurements of one catalogue kernel on one GPU, kept for machines that have none.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/explore/measurement.h"

namespace warpdial {

struct Recording {
  struct Key {
    KnobValues knobs;
    Dim3 block;
    Dim3 grid;
    uint64_t sharedBytes = 0;

    auto operator<=>(const Key&) const = default;
  };

  std::string kernel;
  std::string sourceHash;
  std::string device;
  std::string compiler;
  std::map<Key, Measurement> points;  ///< Timed, refused, or wrong on purpose.

  static Key keyOf(const Settings& resolved, const Launch& launch);

  /// Only this very source at these very settings has a timing; nothing is interpolated.
  Measurement lookUp(const Manifest& manifest, const Settings& resolved, const Launch& launch) const;
};

std::string serialise(const Recording& recording);
Recording parseRecording(std::string_view json, std::string_view fileName);

/// From `resources/recordings/PROFILE/KERNEL.json`, as built in.
std::optional<Recording> storedRecording(std::string_view profileId, std::string_view kernelId);

}  // namespace warpdial
