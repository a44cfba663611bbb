#include "engine/debug/writers.h"

#include <cstring>
#include <future>
#include <thread>

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/debug/stepping_code.h"
#include "engine/trace/grid_scheduler.h"
#include "engine/trace/running_code.h"
#include "engine/trace/write_watcher.h"

namespace warpdial::debug {
namespace {

using trace::WriteTarget;

constexpr size_t kMostWrites = 100'000;
constexpr uint64_t kBudgetOfBlock = 100'000'000;
/// For each core, before what was written is forgotten.
constexpr uint64_t kBytesOfRound = 16 << 20;
/// A grid of fewer warps is traced on one core, and nothing that it writes is forgotten.
constexpr uint64_t kWarpsOfLargeGrid = 1 << 15;
constexpr uint64_t kBlocksInBatch = 16;

void append(WriteHistory& history, const ElementWrite& write) {
  if (history.writes.size() == kMostWrites) {
    history.writes.pop_back();
    ++history.omitted;
  }
  history.writes.push_back(write);
}

/// One core's share of the search.
class WriterSearch : private trace::WriteWatcher {
 public:
  WriterSearch(const Tracer& first, std::shared_ptr<const trace::Code> running, const Plan& plan,
               WatchedElement element)
      : tracer_(first, *this),
        scheduler_(tracer_, kBudgetOfBlock, plan.experiment.residentBlocks),
        start_{.space = Space::Global, .address = first.regions()[element.region].base + element.offset},
        bytes_(element.bytes) {
    setDecodedCode(first.code());
    tracer_.setRunningCode(std::move(running));
  }

  /// Takes clusters until there are no more, one is cut short, or it has made that many bytes of pages.
  void run(std::atomic<uint64_t>& next, uint64_t bytes, const std::stop_token& stop) {
    const ClusterGrid grid(tracer_.launch());
    const uint64_t bytesBefore = tracer_.residentBytes();
    for (uint64_t first = 0;
         tracer_.residentBytes() - bytesBefore < bytes && (first = next.fetch_add(kBlocksInBatch)) < grid.count();) {
      for (uint64_t cluster = first; cluster < std::min(first + kBlocksInBatch, grid.count()); ++cluster) {
        if (scheduler_.finish(grid.blockOf(cluster), UINT64_MAX, stop)) continue;
        history.whyIncomplete = fmt::format("Block {} does not end, so the blocks after it were not run.", block_);
        next = grid.count();
        return;
      }
    }
  }

  WriteHistory history;

 private:
  void beginBlock(uint64_t block) override { block_ = block; }
  void resumeBlock(uint64_t block) override { block_ = block; }

  /// A quick test, which nearly all writes fail.
  bool mayReach(const trace::PendingWrite& write) const {
    if (write.form == trace::PendingWrite::Form::Bulk) return true;
    if (write.op.space.value_or(Space::Global) != Space::Global) return false;
    if (write.form != trace::PendingWrite::Form::Plain) return write.form == trace::PendingWrite::Form::Fragment;
    constexpr uint64_t kWidest = 64;
    const uint64_t shift = write.op.offset + kWidest - start_.address;
    bool isNear = false;
    for (const uint64_t address : write.warp[write.op.in[0]]) isNear |= address + shift < 2 * kWidest;
    return isNear;
  }

  void onWrite(const trace::PendingWrite& write) override {
    const auto reaches = [&](const WriteTarget& target) { return target.overlaps(start_, bytes_); };
    if (!mayReach(write) || std::ranges::none_of(targetsOf(write), reaches)) {
      make(write);
      return;
    }
    Contents element{};
    tracer_.memory().read(start_, 0, std::span(element).first(bytes_));
    makeAndCompare(write, [&](const WriteTarget& target, const Contents& /*before*/, const Contents& after) {
      if (!reaches(target)) return;
      const Contents before = element;
      for (uint64_t i = 0; i < target.bytes; ++i) {
        const uint64_t at = target.location.address + i - start_.address;
        if (at < bytes_) element[at] = after[i];
      }
      append(history, {.block = block_,
                       .thread = write.warp.thread(target.lane),
                       .line = write.op.line,
                       .operation = write.operation(),
                       .before = before,
                       .after = element});
    });
  }

  Tracer tracer_;
  GridScheduler scheduler_;
  trace::Location start_;
  unsigned bytes_;
  uint64_t block_ = 0;
};

/// It only lets a tracer be made, for others to be copied from.
class IdleWatcher : public trace::WriteWatcher {
 public:
  void onWrite(const trace::PendingWrite& write) override { make(write); }
};

/// The code, with the lines that the stepper gives its ops.
std::shared_ptr<const trace::Code> watchingCode(const Tracer& tracer, trace::CallMap calls, const Plan& plan) {
  const SteppingCode lines(tracer.code(), std::move(calls), plan.job().shownKernel());
  trace::Code code = tracer.code();
  for (trace::Op& op : code.ops) op.line = lines[op.position].line;
  return trace::forRunning(code, trace::Watching::Writes);
}

/// Absent if several cores have written the element, since the order of their writes is then not the grid's.
std::optional<WriteHistory> search(const Plan& plan, WatchedElement element, unsigned cores,
                                   const std::stop_token& stop) {
  const Job job = plan.job();
  trace::DeviceMemory device(job);
  TraceOptions earlier{.blockBudget = kBudgetOfBlock};
  if (job.experiment.timesAllSteps) earlier.totalBudget = StepLimits().otherBlocks;
  const bool ranEarlierSteps = makeWholeInput(device, job, earlier, stop);
  IdleWatcher idle;
  trace::CallMap calls;
  const Tracer first(device, job, job.experiment.shownStep, idle, &calls);
  if (element.region < 0 || static_cast<size_t>(element.region) >= device.globalCount() ||
      element.bytes > WriteTarget::kMostBytes)
    fail("only an element of global memory has writers in the whole launch");
  const uint64_t blocks = plan.launch().grid.count();
  const bool isLarge = blocks * plan.launch().warpsPerBlock() >= kWarpsOfLargeGrid && !first.ordersBlocks();
  if (!isLarge) device.keepAllWrites();
  if (!isLarge || first.code().atomicsOrder != trace::AtomicsOrder::Any) cores = 1;

  const auto running = watchingCode(first, std::move(calls), plan);
  std::deque<WriterSearch> searches;
  while (searches.size() < cores) searches.emplace_back(first, running, plan, element);
  trace::PageArena& arena = device.addArenas().passing;
  const auto hasWrites = [](const WriterSearch& one) { return !one.history.writes.empty(); };
  for (std::atomic<uint64_t> next = 0; next < ClusterGrid(plan.launch()).count();) {
    std::vector<std::future<void>> rounds;
    rounds.reserve(cores);
    for (WriterSearch& one : searches)
      rounds.push_back(std::async(std::launch::async, [&] { one.run(next, kBytesOfRound, stop); }));
    for (std::future<void>& round : rounds) round.get();
    if (std::ranges::count_if(searches, hasWrites) > 1) return std::nullopt;
    // Blocks that cannot wait for each other read nothing of what the others write. The element keeps its value.
    trace::LazyBuffer& buffer = device.global(element.region);
    std::vector<std::byte> kept(element.bytes);
    buffer.read(element.offset, kept);
    device.forgetWrites();
    if (!device.isLasting(element.region)) buffer.write(element.offset, kept, arena);
  }
  const auto writer = std::ranges::find_if(searches, hasWrites);
  WriteHistory history;
  if (writer != searches.end()) history = writer->history;
  for (const WriterSearch& one : searches) {
    if (history.whyIncomplete.empty()) history.whyIncomplete = one.history.whyIncomplete;
  }
  if (!ranEarlierSteps)
    history.whyIncomplete = "A launch before this one was not run to its end, so some of its input is missing.";
  return history;
}

}  // namespace

WriteHistory findWriters(const Plan& plan, WatchedElement element, const std::stop_token& stop) {
  const Launch& launch = plan.launch();
  if (launch.grid.count() > kMaxTracedWarps / launch.warpsPerBlock()) {
    fail("the whole grid has {} of {}, over the limit of {} traced warps", counted(launch.grid.count(), "block"),
         counted(launch.warpsPerBlock(), "warp"), grouped(kMaxTracedWarps));
  }
  if (auto history = search(plan, element, std::max(std::thread::hardware_concurrency(), 1U), stop)) return *history;
  return search(plan, element, 1, stop).value_or(WriteHistory());
}

std::optional<ThreadAccess> findStepOf(Stepper& stepper, WatchedElement element, const ElementWrite& write) {
  std::optional<ThreadAccess> last;
  stepper.findAccess(write.line, [&](const ThreadAccess& access) {
    const bool overlaps = access.region == element.region && access.offset < element.offset + element.bytes &&
                          element.offset < access.offset + access.bytes;
    if (overlaps && access.thread == write.thread && access.operation != Operation::Load) last = access;
    return false;
  });
  if (last) return last;
  return stepper.findLastWrite(element.region, element.offset, stepper.timeline()->end());
}

}  // namespace warpdial::debug
