// Finds the launches that a file certainly makes, and that CUDA would refuse.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/manifest.h"
#include "engine/experiment/profile.h"
#include "engine/source/launches.h"

namespace warpdial::propose {

struct Refusal {
  const source::Token* site = nullptr;  ///< The kernel's name in the launch.
  Proposal::Part part = Proposal::Part::Block;
  BadLaunch finding{};
  // Bytes of shared memory are in x.
  Dim3 stated{};
  Dim3 legal{};             ///< The nearest to it.
  bool lacksOptIn = false;  ///< The GPU has that much shared memory, but the file does not ask for it.
};

/// At most one for each part. `declaration` is the kernel's.
std::vector<Refusal> refusalsOf(const source::Unit& unit, const source::Declaration& declaration,
                                const source::LaunchSite& site, const CompiledKernel& kernel, const Profile& profile);

}  // namespace warpdial::propose
