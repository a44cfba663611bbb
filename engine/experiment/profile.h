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

const std::vector<Profile>& storedProfiles();
const Profile* findStoredProfile(std::string_view id);

/// What stands in where there is no GPU.
const Profile& defaultProfile();

}  // namespace warpdial
