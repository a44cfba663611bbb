// What a user's file began as: a copy of a catalogue kernel, which keeps its lesson and its check, or an exercise.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

struct CourseLink {
  // A copy has these two. It is launched as that kernel's rung is.
  std::shared_ptr<const Manifest> kernel{};
  Settings settings{};  ///< Resolved, as they stood when the copy was made. They chose the rung.

  // An answer to an exercise has these.
  std::string exercise{};            ///< Its id.
  size_t shownCase = 0;              ///< The case whose launch the file has.
  std::vector<std::string> views{};  ///< Those that it opens on.
  /// It is kept as the user's own answer. One from a saved experiment is not, as it may be someone else's.
  bool isKept = false;

  /// A key that is equal for links that give the same text the same launch.
  std::string identity() const {
    if (!kernel) return exercise + ' ' + std::to_string(shownCase);
    std::string key = kernel->id + ' ' + formatExtent(settings.block);
    for (const auto& [id, value] : settings.knobs) key.append(" ").append(id).append("=").append(std::to_string(value));
    return key;
  }
};

/// Null unless the manifest is that of a file with a link.
inline const CourseLink* courseLinkOf(const Manifest& manifest) {
  if (!manifest.isFile()) return nullptr;
  return manifest.file().request.courseLink.get();
}

}  // namespace warpdial
