// Remembers, for the file on screen, where nvcc's build has come and where NVRTC's has to do.
#pragma once

#include <map>

#include "engine/plan/plan.h"

namespace warpdial {

/// For one thread. `quick` is the manifest as it was opened, for NVRTC. Each answer is that manifest for one compiler.
class BuildChoice {
 public:
  using SharedManifest = std::shared_ptr<const Manifest>;

  explicit BuildChoice(Compiler& compiler) : compiler_(&compiler) {}

  /// Null if nvcc has yet to be asked about these settings. It never waits.
  SharedManifest known(const SharedManifest& quick, const Settings& settings, const Profile& profile);

  /// Waits for nvcc. `known` has just been called with the same manifest.
  SharedManifest await(const Settings& settings, const Profile& profile, const std::stop_token& stop);

 private:
  Program programFor(const Settings& settings, const Profile& profile) const;

  Compiler* compiler_;
  SharedManifest quick_;
  SharedManifest shipped_;
  SharedManifest fallback_;  ///< Once nvcc has failed with no success before, it is not asked again.
  std::map<std::string, SharedManifest> answers_;  ///< By programKey.
};

}  // namespace warpdial
