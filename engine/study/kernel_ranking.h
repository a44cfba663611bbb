// Sets the kernels of a file against each other: each is traced and timed on the same data, and its output is compared
// with that of one of them, the reference.
#pragma once

#include "engine/study/sweep.h"

namespace warpdial {

/// Values for knobs and for the sides of the block and the grid. Each kernel takes those that it has.
using AxisValues = std::map<std::string, int64_t>;

/// Totals of the whole grid. Kernels have grids of their own, so their samples' counts could not be compared.
struct GridCounts {
  Cost wavefronts{};
  Cost sectors{};
  uint64_t instructions = 0;  ///< Of PTX, one for each warp that runs it.
  bool isScaled = false;      ///< From a sample of the blocks.
};
GridCounts gridCountsOf(const Result& result);

/// The sum of the traced accesses in those spaces.
Cost totalCost(const TraceReport& trace, bool (*counts)(Space));

struct KernelRun {
  std::string kernel{};
  AxisValues values{};
  std::optional<Result> result{};  ///< Absent where the launch is refused.
  Measurement measurement{};       ///< Its difference is from the reference's output.
  bool isReference = false;
  std::string whyNotCompared{};
  KnobValues problem{};  ///< Equal for runs at one size of the problem.

  /// From 1, among the runs at its size. A run with an error, another output or no time has none.
  std::optional<size_t> rank{};
  std::optional<double> relativeTime{};  ///< Over that of rank 1.
};

/// Sorts the runs by time, each size of the problem by itself, and gives them their ranks.
void rankByTime(std::vector<KernelRun>& runs);

bool hasAxis(const Manifest& manifest, std::string_view id);

/// `settings` with those of the values that the manifest has an axis for.
Settings withValues(const Manifest& manifest, const Settings& settings, const Profile& profile,
                    const AxisValues& values);

class KernelRunner {
 public:
  struct Setup {
    std::shared_ptr<const Manifest> reference;
    Settings start{};     ///< The reference's.
    AxisValues common{};  ///< For every other kernel; `start` has them already.
    TraceOptions tracing{};
    BenchmarkOptions measuring{};
  };
  KernelRunner(Setup setup, Benchmarker& benchmarker) : setup_(std::move(setup)), benchmarker_(&benchmarker) {}

  /// With no `other`, it is the reference kernel that runs. A launch that is refused comes back as a status.
  KernelRun run(const std::string& name, const std::optional<FileRequest>& other, const AxisValues& values);

 private:
  Plan planOther(const Plan& reference, const FileRequest& other, AxisValues values) const;
  Measurement measure(const Plan& plan) const;
  void compare(const Plan& plan, const Plan& reference, KernelRun& run);

  Setup setup_;
  Benchmarker* benchmarker_;
  Settings referenceSettings_;
  std::map<std::string, std::vector<Output>> referenceOutputs_;  ///< At those settings, by the experiment's hash.
};

}  // namespace warpdial
