// Other data for the same launch, so that a comparison meets negative numbers too.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// The fills that take the place of `random`, one after the other.
inline constexpr std::array kOtherFills{Fill::Signed, Fill::Normal};

/// A fill, and the buffers that get it, by name.
struct DataSet {
  Fill fill = Fill::Random;
  std::vector<std::string> buffers{};
};

/// The buffers that are random only because nobody said what they should hold. A counterpart has its data from
/// another plan, and it is that one which knows.
std::vector<std::string> madeUpBuffers(const Plan& plan);

/// The plan's experiment changes, but not its manifest, so the result is for computing and not for planning again.
Plan withData(Plan plan, const DataSet& data);

/// Whether the kernel cannot take that data: with it, a trace has a fault that it had not, does not end, or goes far
/// outside a guessed buffer. So it is where a buffer's numbers serve as indices or as counts.
enum class Blocks : uint8_t { Sample, All };
bool breaksOn(const Plan& plan, const DataSet& data, Blocks blocks, const std::stop_token& stop);

struct OtherData {
  std::vector<std::string> inputs{};  ///< The made-up buffers, but for those that both kernels only write.
  std::vector<DataSet> sets{};        ///< Each fill, for as many of those as both kernels can take it in.
};
OtherData otherDataFor(const Plan& plan, const Plan& reference, std::vector<std::string> madeUp,
                       const std::stop_token& stop);

/// The same launch with no negative float among its inputs, so that a sum's terms add up and show their size. Absent
/// where it has none to begin with, or cannot take the change.
std::optional<Plan> withoutNegatives(const Plan& plan, const std::stop_token& stop);

}  // namespace warpdial
