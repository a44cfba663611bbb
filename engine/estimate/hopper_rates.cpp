#include "engine/estimate/hopper_rates.h"

#include <cmath>

#include "engine/analysis/cluster_limits.h"

namespace warpdial::estimate {
namespace {

/// Releases that did not time wgmma probed `mma` with a small shape, and got 818 on an H100. These are its true rates
/// over that.
constexpr double kMmaOverOldProbe = 1.38;
constexpr double kWgmmaOverOldProbe = 2.27;

bool hasOldProbe(const Profile& profile) {
  return profile.architecture == 90 && profile.rates && profile.rates->wgmmaPerCycle == 0;
}

}  // namespace

double wgmmaPerCycleOf(const Profile& profile) {
  if (!profile.rates || profile.architecture != 90) return 0;
  return hasOldProbe(profile) ? kWgmmaOverOldProbe * profile.rates->tensorPerCycle : profile.rates->wgmmaPerCycle;
}

double mmaPerCycleOf(const Profile& profile) {
  if (!profile.rates) return 0;
  return profile.rates->tensorPerCycle * (hasOldProbe(profile) ? kMmaOverOldProbe : 1);
}

double wgmmaLanesBehind(double perCycle) {
  if (perCycle <= 0) return 0;
  // A card whose tensor cores are held back by other means has no such round number.
  constexpr double kMostSlowing = 1.2;
  const double lanes = std::exp2(std::ceil(std::log2(perCycle)));
  return lanes < kMostSlowing * perCycle ? lanes : perCycle;
}

double bulkLatencyNsOf(const Rates& rates) {
  constexpr double kOverPlainLoad = 1.2;
  return rates.bulkLatencyNs > 0 ? rates.bulkLatencyNs : kOverPlainLoad * rates.l2LatencyNs;
}

double slowingForPower(const Profile& profile, double busyShare, double microseconds) {
  const Rates& rates = profile.rates.value();
  const double perCycle = wgmmaPerCycleOf(profile);
  const double onZeros = wgmmaLanesBehind(perCycle) / perCycle;
  constexpr double kOfUnknownCard = 1.08;
  const double ofProbe = rates.wgmmaMegahertz > 0 ? rates.megahertz / rates.wgmmaMegahertz : kOfUnknownCard * onZeros;
  // The probe has its tiles in shared memory already, and a kernel must also fetch them.
  constexpr double kForCopies = 1.045;
  // Some 25 ms into a run of such launches, the clock falls again. A time is the median of about 20.
  constexpr double kWhenSustained = 1.14;
  const double sustained = std::clamp((microseconds - 1500) / 2500, 0.0, 1.0);
  const double onRandomData = ofProbe * kForCopies * std::lerp(1.0, kWhenSustained, sustained);
  return std::lerp(1.0, std::max(onZeros, onRandomData), std::min(busyShare, 1.0));
}

uint64_t smsInUse(const Plan& plan) {
  const uint64_t sms = plan.profile.multiprocessors;
  const uint64_t size = plan.launch().cluster.count();
  if (size == 1) return sms;
  const int blocksPerSm = std::max(plan.occupancy.blocksPerSm, 1);
  return std::clamp<uint64_t>(
      divideUp(residentClusters(plan.profile, blocksPerSm, static_cast<unsigned>(size)) * size, blocksPerSm), 1, sms);
}

}  // namespace warpdial::estimate
