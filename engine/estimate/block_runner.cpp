#include "engine/estimate/block_runner.h"

#include "engine/analysis/timed_launches.h"
#include "engine/base/clusters.h"

namespace warpdial::estimate {
namespace {

constexpr uint64_t kInputBudget = 10'000'000;

/// Runs the steps that come before the shown launch.
trace::DeviceMemory& withInput(trace::DeviceMemory& memory, const Plan& plan, EarlierLaunches earlier,
                               const std::stop_token& stop) {
  if (earlier == EarlierLaunches::All) {
    if (!makeWholeInput(memory, plan.job(), {.totalBudget = kInputBudget}, stop))
      fail("{} needs the output of an earlier launch that is too large to trace", plan.kernel->name);
  } else if (!makeInput(memory, plan.job(), plan.experiment.shownStep, {}, stop) &&
             !timesSeveralLaunches(plan.experiment)) {
    fail("an earlier launch does not end within the tracer's budget");
  }
  return memory;
}

}  // namespace

BlockRunner::BlockRunner(const Plan& plan, const MachineGraph& graph, EarlierLaunches earlier,
                         const std::stop_token& stop)
    : launch_(plan.launch()),
      stop_(stop),
      observer_(graph, launch_.warpsPerBlock()),
      deviceMemory_(plan.job()),
      tracer_(withInput(deviceMemory_, plan, earlier, stop), plan.job(), plan.experiment.shownStep, observer_),
      block_(tracer_.makeBlock()) {}

TracedBlock BlockRunner::run(Dim3 block, uint64_t budget, uint64_t allowance) {
  const uint64_t before = tracer_.instructions();
  const uint64_t index = launch_.grid.index(block);
  const ClusterGrid clusters(launch_);
  observer_.allowance = static_cast<int64_t>(allowance);
  observer_.follow(index, clusters.rankOf(index));
  bool ended = false;
  try {
    tracer_.start(block_, index);
    const trace::BlockTurn turn = tracer_.run(block_, budget * clusters.size(), Tracer::OnWait::KeepSpinning, stop_);
    ended = turn.status == trace::BlockStatus::Finished;
  } catch (const Enough&) {
    ended = false;
  }
  spent_ = std::max(tracer_.instructions() - before, allowance - observer_.allowance);
  TracedBlock traced = observer_.finish();
  if (traced.faulted) throw FaultInSample();
  traced.ended = ended;
  return traced;
}

}  // namespace warpdial::estimate
