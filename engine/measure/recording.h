// Measurements of one kernel on one GPU, kept for machines that have none.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/measure/measurement.h"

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
  std::map<Key, Measurement> points;  ///< Timed, refused, wrong or failed.

  static Key keyOf(const Settings& resolved, const Launch& launch);

  /// Only this very source at these very settings has a timing; nothing is interpolated.
  Measurement lookUp(const Manifest& manifest, const Settings& resolved, const Launch& launch) const;
};

std::string serialise(const Recording& recording);
Recording parseRecording(std::string_view json, std::string_view fileName);

/// From the kernel's folder: the one that is named after the profile or, in a teacher's, was made on a GPU of its name.
std::optional<Recording> storedRecording(const Manifest& manifest, const Profile& profile);

}  // namespace warpdial
