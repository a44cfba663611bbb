// Answers Warpdial's queries about a launch, while the program waits in the call that makes it.
#pragma once

#include "engine/program/capture/libraries.h"
#include "engine/program/capture/link.h"

namespace warpdial::injection {

/// The parameters of any of the driver's calls that launch a kernel.
struct LaunchCall {
  CUfunction function = nullptr;
  LaunchShape shape{};
  CUstream stream = nullptr;
  void** arguments = nullptr;
  void** extra = nullptr;
};

Resume holdLaunch(const Turn& turn, const LaunchCall& call);

}  // namespace warpdial::injection
