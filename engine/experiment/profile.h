// A GPU's limits, read from the driver or from a stored profile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/geometry.h"

namespace warpdial {

struct Profile {
  std::string id;  ///< "0" for a live GPU, "h100" for a stored profile.
  std::string name;
  int architecture = 0;  ///< Compute capability times ten: 90 is sm_90.
  int multiprocessors = 0;
  uint64_t memoryBytes = 0;
  uint64_t freeBytes = 0;
  uint64_t l2Bytes = 0;
  double peakGbPerSecond = 0;  ///< Memory clock times bus width.
  bool drivesDisplay = false;

  Dim3 maxBlock;
  Dim3 maxGrid;
  int maxThreadsPerBlock = 0;
  int maxThreadsPerSm = 0;
  int registersPerBlock = 0;
  int registersPerSm = 0;
  uint64_t staticSharedBytesPerBlock = 0;
  uint64_t sharedBytesPerBlock = 0;  ///< Static and dynamic together.
  uint64_t sharedBytesPerSm = 0;
  uint64_t reservedSharedBytesPerBlock = 0;
  uint64_t maxTextureElements = 0;
};

/// One list of fields serves every form that a profile is kept or sent in.
void forEachField(auto& profile, auto visit) {
  visit("id", profile.id);
  visit("name", profile.name);
  visit("architecture", profile.architecture);
  visit("multiprocessors", profile.multiprocessors);
  visit("memory_bytes", profile.memoryBytes);
  visit("free_bytes", profile.freeBytes);
  visit("l2_bytes", profile.l2Bytes);
  visit("peak_gb_per_s", profile.peakGbPerSecond);
  visit("drives_display", profile.drivesDisplay);
  visit("max_block", profile.maxBlock);
  visit("max_grid", profile.maxGrid);
  visit("max_threads_per_block", profile.maxThreadsPerBlock);
  visit("max_threads_per_sm", profile.maxThreadsPerSm);
  visit("registers_per_block", profile.registersPerBlock);
  visit("registers_per_sm", profile.registersPerSm);
  visit("static_shared_bytes_per_block", profile.staticSharedBytesPerBlock);
  visit("shared_bytes_per_block", profile.sharedBytesPerBlock);
  visit("shared_bytes_per_sm", profile.sharedBytesPerSm);
  visit("reserved_shared_bytes_per_block", profile.reservedSharedBytesPerBlock);
  visit("max_texture_elements", profile.maxTextureElements);
}

const std::vector<Profile>& storedProfiles();
const Profile* findStoredProfile(std::string_view id);

/// What stands in where there is no GPU.
const Profile& defaultProfile();

}  // namespace warpdial
