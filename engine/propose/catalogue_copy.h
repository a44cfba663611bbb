// An editable copy of a catalogue kernel. Its text is the user's, and its knobs, buffers and launches the original's.
#pragma once

#include "engine/experiment/course_link.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// The rung that runs at these settings, as a file of the user's own that has not been saved.
FileRequest copyOf(const Plan& plan);

/// The link of a copy that is launched as its original is. Null for any other manifest.
const CourseLink* originalOf(const Manifest& manifest);

/// For a request that is linked to a kernel. A knob that would take other code stays where it was when the copy was
/// made. Fails with the compiler's messages.
std::shared_ptr<const Manifest> openCopy(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                         const std::stop_token& stop);

/// What the original's settings are in the copy's controls. Absent where they need code that the copy does not have.
std::optional<Settings> settingsInCopy(const Manifest& copy, const Settings& ofOriginal, const Profile& profile);

}  // namespace warpdial
