#include "engine/debug/stepper.h"

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/debug/first_run.h"
#include "engine/trace/cluster_memory.h"

namespace warpdial::debug {

using Wanted = BlockWatcher::Wanted;

class Stepper::State {
 public:
  State(Plan given, uint64_t index, const StepLimits& limits, const std::stop_token& stop)
      : plan(std::move(given)),
        block(index),
        threads(plan.launch().block.count()),
        device(plan.job()),
        ranEarlierSteps(runEarlierSteps(limits, stop)),
        player(device, plan.job()),
        run(runFirstTime(player, plan, block, limits, stop)) {
    if (!ranEarlierSteps) {
      run.timeline.caveat = "The launches before this one were not run to their end, so some of its input is missing.";
      if (plan.experiment.timesAllSteps) run.timeline.caveat += " Choose a smaller size.";
    }
    timeline = std::make_shared<const Timeline>(std::move(run.timeline));
    player.seek(0);
  }

  /// Runs one step, and tells of its accesses. Whatever a listener throws, the step is then still to be run.
  void advance(Wanted wanted, const std::function<void(const ThreadAccess&)>& onAccess,
               const trace::WarpRunner::BeforeOp& beforeOp = {}) {
    const Moment step = player.moment();
    player.watcher().listener = [&](ThreadAccess access) {
      access.step = step;
      if (!access.otherBlock) access.line = timeline->steps[step].line;
      onAccess(access);
    };
    player.watcher().listenFor(wanted);
    player.lockstep().beforeOp = beforeOp;
    try {
      player.advance();
    } catch (...) {
      player.lockstep().beforeOp = {};
      player.restoreAndSeek(step);
      throw;
    }
    player.lockstep().beforeOp = {};
    player.watcher().listenFor(Wanted::Nothing);
  }

  Plan plan;
  uint64_t block;
  uint64_t threads;
  trace::DeviceMemory device;
  bool ranEarlierSteps;
  BlockPlayer player;
  FirstRun run;  ///< Its timeline has been moved to the next member.
  std::shared_ptr<const Timeline> timeline;

 private:
  bool runEarlierSteps(const StepLimits& limits, const std::stop_token& stop) {
    device.keepAllWrites();
    return makeWholeInput(device, plan.job(), {.blockBudget = limits.otherBlocks, .totalBudget = limits.otherBlocks},
                          stop);
  }
};

Stepper::Stepper(const Plan& plan, uint64_t block, const std::stop_token& stop, const StepLimits& limits) {
  const uint64_t blocks = plan.launch().grid.count();
  if (block >= blocks) fail("there is no block {}: the grid has {}", block, counted(blocks, "block"));
  state_ = std::make_unique<State>(plan, block, limits, stop);
}

Stepper::~Stepper() = default;

const Plan& Stepper::plan() const { return state_->plan; }
uint64_t Stepper::block() const { return state_->block; }
const std::shared_ptr<const Timeline>& Stepper::timeline() const { return state_->timeline; }
const std::vector<Region>& Stepper::regions() const { return state_->player.tracer().regions(); }
const trace::Code& Stepper::code() const { return *state_->player.code().running(); }
std::vector<int> Stepper::linesWithCode() const { return state_->player.code().linesWithCode(); }
Moment Stepper::moment() const { return state_->player.moment(); }
void Stepper::seek(Moment moment) { state_->player.seek(std::min(moment, timeline()->end())); }

void Stepper::replay(Moment from, Moment to, ReplayListener& listener) {
  seek(from);
  trace::WarpRunner::BeforeOp beforeOp;
  if (listener.wantsOps())
    beforeOp = [&](const trace::Op& op, const trace::Warp& warp, LaneMask lanes) {
      listener.beforeOp(op, warp, lanes);
    };
  while (moment() < std::min(to, timeline()->end())) {
    listener.beforeStep(moment());
    state_->advance(
        Wanted::AllAccesses,
        [&](const ThreadAccess& access) {
          if (access.otherBlock) {
            listener.onWriteOfOtherBlock(access);
          } else {
            listener.onAccess(access);
          }
        },
        beforeOp);
  }
}

bool Stepper::runsIn(Moment step, unsigned thread) const {
  return step < timeline()->end() && thread < state_->threads && state_->run.runsIn(step, thread);
}

std::optional<Moment> Stepper::findVisit(unsigned thread, int line, uint64_t nth) const {
  const std::vector<BlockStep>& steps = timeline()->steps;
  for (Moment step = 0; step < steps.size(); ++step) {
    if (steps[step].line == line && steps[step].startsLine && runsIn(step, thread) && --nth == 0) return step;
  }
  return std::nullopt;
}

std::optional<ThreadAccess> Stepper::findAccess(int line, const std::function<bool(const ThreadAccess&)>& matches) {
  const Moment present = moment();
  std::optional<ThreadAccess> found;
  for (Moment step = 0; step < timeline()->end() && !found; ++step) {
    if (timeline()->steps[step].line != line) continue;
    seek(step);
    state_->advance(Wanted::AllAccesses, [&](const ThreadAccess& access) {
      if (!found && !access.otherBlock && matches(access)) found = access;
    });
  }
  seek(present);
  return found;
}

/// It replays from one snapshot to the next, the latest first.
std::optional<ThreadAccess> Stepper::findLastWrite(int region, int64_t offset, Moment before) {
  if (region < 0 || static_cast<size_t>(region) >= regions().size()) return std::nullopt;
  const Moment present = moment();
  std::optional<ThreadAccess> found;
  state_->player.watcher().soughtByte = {.space = regions()[region].space, .address = regions()[region].base + offset};
  for (Moment end = std::min(before, timeline()->end()); end > 0 && !found;) {
    const Moment start = state_->player.snapshotBefore(end - 1);
    for (seek(start); moment() < end;) {
      state_->advance(Wanted::WritesOfByte, [&](const ThreadAccess& access) { found = access; });
    }
    end = start;
  }
  seek(present);
  return found;
}

std::optional<Moment> Stepper::findFault(unsigned thread, int line) const {
  const auto& faults = state_->run.faults;
  if (const auto own = faults.find({line, thread}); own != faults.end()) return own->second;
  if (timeline()->whyCutShort.empty()) return std::nullopt;
  for (Moment step = timeline()->end(); step-- > 0;) {
    if (timeline()->steps[step].line == line && runsIn(step, thread)) return step;
  }
  return std::nullopt;
}

ThreadPlace Stepper::placeOf(unsigned thread) const {
  const trace::WarpRunner::Path* path = state_->player.state().pathOf(thread);
  if (path == nullptr) return {};
  const SteppingCode& lines = state_->player.code();
  ThreadPlace place{.status = ThreadStatus::Waits, .line = lines[lines.skipGlue(path->at)].line};
  if (path->waiting && code().ops[path->at].flow == trace::Flow::Barrier) place.status = ThreadStatus::AtBarrier;
  if (runsIn(moment(), thread)) place.status = ThreadStatus::Runs;
  return place;
}

std::vector<CallFrame> Stepper::framesOf(unsigned thread) const {
  const trace::WarpRunner::Path* path = state_->player.state().pathOf(thread);
  if (path == nullptr) return {};
  const SteppingCode& lines = state_->player.code();
  // A thread that waits at a loop's last jump is still in the last instruction before it.
  uint32_t at = path->at;
  while (at > 0 && lines.calls().origins[at].instruction == trace::OpOrigin::kNoInstruction) --at;
  std::vector<CallFrame> frames;
  for (trace::OpOrigin origin = lines.calls().origins[at];;) {
    const trace::InlinedCall& call = lines.calls().calls[origin.call];
    if (origin.instruction == trace::OpOrigin::kNoInstruction) origin.instruction = 0;
    if (origin.call == 0 || lines.isInSource(origin))
      frames.push_back({.function = call.function, .instruction = origin.instruction, .id = origin.call});
    if (origin.call == 0) return frames;
    origin = {.call = call.caller, .instruction = call.callInstruction};
  }
}

std::optional<uint64_t> Stepper::readRegister(unsigned thread, const CallFrame& frame, const std::string& name) const {
  const SteppingCode& lines = state_->player.code();
  const SteppingCode::NamedRegister* named = lines.findRegister(frame.id, name);
  if (named == nullptr || thread >= state_->threads) return std::nullopt;
  const SteppedBlock& state = state_->player.state();
  const auto hasRun = [&](uint32_t writer) { return state.hasRun(thread, lines[writer].segment); };
  if (!SteppingCode::holdsVariable(name) && std::ranges::none_of(named->writers, hasRun)) return std::nullopt;
  return state.block.warps[thread / kWarpSize].warp().registers[named->slot].lanes[thread % kWarpSize];
}

std::optional<trace::Location> Stepper::locate(const CallFrame& frame, const std::string& name) const {
  const auto& locals = state_->player.code().calls().calls.at(frame.id).locals;
  if (const auto local = locals.find(name); local != locals.end())
    return trace::Location{.space = Space::Local, .address = local->second};
  return state_->player.tracer().memory().findVariable(name);
}

std::span<const std::byte> Stepper::kernelParameter(const std::string& name) const {
  const CompiledKernel& kernel = plan().job().shownKernel();
  const auto all = state_->player.tracer().memory().parameters();
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ptx::Variable& variable = kernel.entry().parameters[i];
    const uint64_t offset = std::min<uint64_t>(kernel.parameters[i].offset, all.size());
    if (variable.name == name) return all.subspan(offset, std::min(variable.bytes, all.size() - offset));
  }
  return {};
}

Stepper::Read Stepper::read(trace::Location location, unsigned thread, std::span<std::byte> out) const {
  trace::Memory& memory = state_->player.tracer().memory();
  if (location.space == Space::Global) {
    // Memory::read would make a buffer of guessed size grow.
    const int index = memory.regionNear(location);
    if (index == kNoRegion) return Read::OutOfBounds;
    const Region& region = regions()[index];
    const uint64_t offset = location.address - region.base;
    const uint64_t bytes = region.leadBytes + region.bytes;
    if (offset + region.leadBytes > bytes || out.size() > bytes - (offset + region.leadBytes)) return Read::OutOfBounds;
    memory.global(index).read(offset, out);
    return Read::Done;
  }
  if (location.space == Space::Local && thread >= state_->threads) return Read::OutOfBounds;
  if (!memory.read(location, thread, out)) return Read::OutOfBounds;
  const auto marks = state_->player.state().writtenMarks(location, thread, out.size());
  return std::ranges::count(marks, 0) > 0 ? Read::Unwritten : Read::Done;
}

Stepper::Read Stepper::readThrough(uint64_t pointer, unsigned thread, std::span<std::byte> out) const {
  const trace::Location location = trace::fromGeneric(pointer);
  if (location.space != Space::Shared) return read(location, thread, out);
  const ClusterAddress at = trace::clusterAddressOf(pointer);
  if (at.rank == rank()) return read({.space = Space::Shared, .address = at.address}, thread, out);
  const std::byte* bytes = trace::locateInCluster(state_->player.state().block.warps.front().warp(), at, out.size());
  if (bytes == nullptr) return Read::OutOfBounds;
  std::copy_n(bytes, out.size(), out.begin());
  return Read::Done;
}

unsigned Stepper::rank() const { return state_->player.state().block.memory.rank; }

}  // namespace warpdial::debug
