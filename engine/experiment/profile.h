// A GPU's limits, read from the driver or from a stored profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/geometry.h"

namespace warpdial {

/// How fast each part of a GPU is. A "cycle" is one SM's, and counts multiply-adds.
struct Rates {
  double megahertz = 0;
  double launchMicroseconds = 0;
  double blockNs = 0;
  double dramGbPerSecond = 0;
  double dramPagesPerNs = 0;
  double dramLatencyNs = 0;
  double l2GbPerSecond = 0;
  double l2LoadsPerNs = 0;
  double l2StoresPerNs = 0;
  double l2LatencyNs = 0;
  double atomicsPerNs = 0;
  double hotAtomicNs = 0;
  double f32PerCycle = 0;
  double f64PerCycle = 0;
  double tensorPerCycle = 0;  ///< Of f16, summed in f32. It is 0 on a GPU with no tensor cores.
  double pinnedGbPerSecond = 0;
  double pageableGbPerSecond = 0;

  // These are 0 on a GPU that lacks the instruction.
  double wgmmaPerCycle = 0;   ///< As tensorPerCycle, which is of `mma`.
  double wgmmaMegahertz = 0;  ///< The clock that its power allows while `wgmma` runs on random data without a pause.
  double bulkLatencyNs = 0;   ///< From a small bulk copy out of the L2 to the end of the wait for it.
};

void forEachRate(auto& rates, auto visit) {
  visit("megahertz", rates.megahertz);
  visit("launch_microseconds", rates.launchMicroseconds);
  visit("block_ns", rates.blockNs);
  visit("dram_gb_per_s", rates.dramGbPerSecond);
  visit("dram_pages_per_ns", rates.dramPagesPerNs);
  visit("dram_latency_ns", rates.dramLatencyNs);
  visit("l2_gb_per_s", rates.l2GbPerSecond);
  visit("l2_loads_per_ns", rates.l2LoadsPerNs);
  visit("l2_stores_per_ns", rates.l2StoresPerNs);
  visit("l2_latency_ns", rates.l2LatencyNs);
  visit("atomics_per_ns", rates.atomicsPerNs);
  visit("hot_atomic_ns", rates.hotAtomicNs);
  visit("f32_per_cycle", rates.f32PerCycle);
  visit("f64_per_cycle", rates.f64PerCycle);
  visit("tensor_per_cycle", rates.tensorPerCycle);
  visit("pinned_gb_per_s", rates.pinnedGbPerSecond);
  visit("pageable_gb_per_s", rates.pageableGbPerSecond);
}

/// The rates of Hopper's instructions. A profile's file need not have them.
void forEachOptionalRate(auto& rates, auto visit) {
  visit("wgmma_per_cycle", rates.wgmmaPerCycle);
  visit("wgmma_megahertz", rates.wgmmaMegahertz);
  visit("bulk_latency_ns", rates.bulkLatencyNs);
}

/// How far a figure can be trusted.
enum class FigureBasis : uint8_t {
  Measured,   ///< By `warpdial calibrate`, or read from the driver.
  Published,  ///< Given by the source for this card.
  Derived,    ///< Worked out from what the source gives for this card, or for another with its chip.
  Guessed,    ///< Scaled from another GPU.
};

/// Where some of a profile's figures are from.
struct FigureSource {
  std::vector<std::string> figures{};  ///< Keys of `forEachField` and `forEachRate`.
  FigureBasis basis = FigureBasis::Guessed;
  std::string text{};
};

/// How far the estimates made from a profile were from times measured on the card. Errors are fractions of those times.
struct ProfileError {
  int launches = 0;
  double median = 0;
  double ninetieth = 0;  ///< The 90th percentile.
  std::string what{};    ///< Which launches they were: "settings of one convolution, timed by others".
};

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

  // What the driver does not tell.
  std::optional<Rates> rates{};
  bool calibrated = false;
  std::string source{};  ///< In one sentence; `sources` has the details.
  std::vector<FigureSource> sources{};
  std::optional<ProfileError> error{};  ///< Empty where estimates were never compared with the card.

  // The user's own calibration of this GPU. Neither is written to a profile's file.
  std::string calibrationFile{};     ///< The file in the user's data folder that the rates are from, if any.
  std::string calibrationProblem{};  ///< Why a file there was passed over.

  int standIn = 0;  ///< An architecture to compile for, where this machine's compiler cannot target the GPU's own.

  /// The architecture that kernels are compiled for. Fermi and Kepler get sm_75, since they are older than any
  /// compiler that Warpdial can use.
  int compiledFor() const {
    if (standIn != 0) return standIn;
    if (architecture < 50) return 75;
    return architecture;
  }
};

/// Visits each field that comes from the driver. Every format that stores or sends a profile uses this one list.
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

std::string serialise(const Profile& profile);
/// Fails with the field that is missing or wrong.
Profile parseProfile(std::string_view text, std::string_view fileName);
Profile loadProfile(const std::string& path);

/// A live GPU takes the rates of the stored profile of its name, or else those of the most similar, scaled.
Profile withRates(Profile live);

/// The same GPU held at another clock. What runs on the SMs' clock follows it; DRAM and the bus do not.
Profile atClock(Profile profile, double megahertz);

/// How far the profile's estimates were from the card's times, or that nobody knows. Empty where it has no rates.
std::string accuracyOf(const Profile& profile);

/// What a user should know of a profile that is not calibrated. Empty for one that is.
std::string caveatOf(const Profile& profile);

/// The built-in profiles: the default first, then the others by falling bandwidth.
const std::vector<Profile>& storedProfiles();
const Profile* findStoredProfile(std::string_view id);

/// The profile that is used where there is no GPU.
const Profile& defaultProfile();

}  // namespace warpdial
