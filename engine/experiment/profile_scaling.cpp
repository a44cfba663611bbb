// Rates for a GPU that has none of its own, and for one that runs at another clock.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/experiment/profile.h"

namespace warpdial {
namespace {

/// Older drivers leave out the maker's name: "Tesla T4", "GeForce RTX 2080 Ti".
std::string_view withoutMaker(std::string_view name) {
  constexpr std::string_view kMaker = "NVIDIA ";
  if (name.starts_with(kMaker)) name.remove_prefix(kMaker.size());
  return name;
}

/// A slice of a GPU may bear the name of the whole.
bool isSameCard(const Profile& stored, const Profile& live) {
  return withoutMaker(stored.name) == withoutMaker(live.name) && stored.multiprocessors == live.multiprocessors;
}

bool hasInItsName(const Profile& profile, std::string_view word) {
  return profile.name.find(word) != std::string::npos;
}

bool isInLaptop(const Profile& profile) { return hasInItsName(profile, "Laptop") || hasInItsName(profile, "Max-Q"); }

/// Turing's small chips, in the GTX 16, MX and T400 to T2000, have none. Its others are the T4 and those named RTX.
bool hasTensorCores(const Profile& profile) {
  if (profile.architecture != 75) return profile.architecture >= 70;
  return hasInItsName(profile, "RTX") || profile.multiprocessors >= 30;
}

/// The driver gives 0 for what it does not know.
double ratioOrOne(double live, double stored) { return live > 0 ? live / stored : 1; }

const Profile& mostSimilarTo(const Profile& live) {
  return *std::ranges::min_element(storedProfiles(), {}, [&](const Profile& stored) {
    const double sizesApart = std::abs(std::log(ratioOrOne(live.multiprocessors, stored.multiprocessors))) +
                              std::abs(std::log(ratioOrOne(live.peakGbPerSecond, stored.peakGbPerSecond)));
    // A GeForce's tensor cores sum in f32 at half speed, and a laptop has a lower clock and a narrower bus.
    return std::tuple(!stored.rates, !isSameCard(stored, live), std::abs(stored.architecture - live.architecture),
                      hasInItsName(stored, "GeForce") != hasInItsName(live, "GeForce"),
                      isInLaptop(stored) != isInLaptop(live), sizesApart);
  });
}

void scaleL2(Rates& rates, double factor) {
  for (double* rate : {&rates.l2GbPerSecond, &rates.l2LoadsPerNs, &rates.l2StoresPerNs, &rates.atomicsPerNs})
    *rate *= factor;
}

}  // namespace

Profile withRates(Profile live) {
  const Profile& like = mostSimilarTo(live);
  Rates& rates = live.rates.emplace(like.rates.value());
  for (double* rate : {&rates.dramGbPerSecond, &rates.dramPagesPerNs})
    *rate *= ratioOrOne(live.peakGbPerSecond, like.peakGbPerSecond);
  // Within an architecture the L2's speed goes with the number of its slices, and so with its size.
  if (live.architecture == like.architecture) {
    scaleL2(rates, ratioOrOne(static_cast<double>(live.l2Bytes), static_cast<double>(like.l2Bytes)));
  } else {
    scaleL2(rates, ratioOrOne(live.multiprocessors, like.multiprocessors));
  }
  // No stored card is older than Volta, and before it only the P100 has Volta's lanes.
  if (live.architecture < 70 && live.architecture != 60) {
    rates.f32PerCycle = 128;
    rates.f64PerCycle = 4;
  }
  if (!hasTensorCores(live)) rates.tensorPerCycle = 0;
  if (live.architecture != like.architecture)
    forEachOptionalRate(rates, [](const char* /*key*/, double& rate) { rate = 0; });

  if (isSameCard(like, live)) {
    live.calibrated = like.calibrated;
    live.source = like.source;
    live.sources = like.sources;
    live.error = like.error;
  } else {
    live.calibrated = false;
    live.source = "The driver's limits, with rates scaled from the " + like.name;
    live.sources.clear();
    live.error.reset();
  }
  return live;
}

Profile atClock(Profile profile, double megahertz) {
  if (!profile.rates) return profile;
  Rates& rates = *profile.rates;
  const double faster = megahertz / rates.megahertz;
  // A load from DRAM passes through the L2, and only that part of its way is on the chip.
  rates.dramLatencyNs += rates.l2LatencyNs / faster - rates.l2LatencyNs;
  for (double* time : {&rates.blockNs, &rates.l2LatencyNs, &rates.hotAtomicNs, &rates.bulkLatencyNs}) *time /= faster;
  scaleL2(rates, faster);
  rates.megahertz = megahertz;
  return profile;
}

}  // namespace warpdial
