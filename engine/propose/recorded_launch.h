// One launch of a program as a user's file: its source can be edited and compiled again, and nothing is guessed.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// Whether it is one launch of a kernel in CUDA C++ or PTX. Any other run can only be shown as it was recorded.
bool opensAsFile(const Experiment& recorded);

/// The launch's own source, isolated. opensAsFile must hold.
FileRequest requestOfLaunch(std::shared_ptr<const Experiment> recorded);

/// For a request with `recorded`. While its code is the launch's own, nvcc's build is the PTX that ran. Fails where the
/// kernel no longer takes the launch's arguments.
std::shared_ptr<const Manifest> openRecordedLaunch(const FileRequest& request, const Profile& profile,
                                                   Compiler& compiler, const std::stop_token& stop);

}  // namespace warpdial
