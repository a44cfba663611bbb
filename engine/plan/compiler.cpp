#include "engine/plan/compiler.h"

#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "engine/runner/connection.h"

namespace warpdial {
namespace {

constexpr size_t kKeptKernels = 256;

}  // namespace

Compiler::Compiler() {
  // One thread is kept free for what the user is waiting for.
  threads_.emplace_back([this](const std::stop_token& stop) { serve(stop, {&now_}); });
  threads_.emplace_back([this](const std::stop_token& stop) {
    lowerThreadPriority();
    serve(stop, {&now_, &later_, &ahead_});
  });
}

std::shared_ptr<const CompiledKernel> Compiler::get(const Program& program, int architecture,
                                                    const std::stop_token& stop, Urgency urgency) {
  std::unique_lock lock(mutex_);
  const auto entry = entryFor(program, architecture);
  if (!entry->finished) {
    Queue& queue = urgency == Urgency::Now ? now_ : later_;
    queue.push_back(entry);
    changed_.notify_all();
    if (!changed_.wait(lock, stop, [&] { return entry->finished; })) {
      if (const auto queued = std::ranges::find(queue, entry); queued != queue.end()) queue.erase(queued);
      throw Cancelled();
    }
  }
  if (entry->error) std::rethrow_exception(entry->error);
  return entry->kernel;
}

void Compiler::compileAhead(const std::vector<Program>& programs, int architecture) {
  const std::scoped_lock lock(mutex_);
  ahead_.clear();
  for (const Program& program : programs) ahead_.push_back(entryFor(program, architecture));
  changed_.notify_all();
}

std::shared_ptr<Compiler::Entry> Compiler::entryFor(const Program& program, int architecture) {
  auto& slot = entries_[programKey(program, architecture)];
  if (!slot) {
    slot = std::make_shared<Entry>();
    slot->program = program;
    slot->architecture = architecture;
  }
  slot->lastUse = ++clock_;
  auto entry = slot;
  if (entries_.size() > kKeptKernels) {
    entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& item) { return item.second->lastUse; }));
  }
  return entry;
}

void Compiler::serve(const std::stop_token& stop, const std::vector<Queue*>& queues) {
  std::unique_lock lock(mutex_);
  const auto firstBusy = [&] {
    return std::ranges::find_if(queues, [](const Queue* queue) { return !queue->empty(); });
  };
  while (changed_.wait(lock, stop, [&] { return firstBusy() != queues.end(); }) && !stop.stop_requested()) {
    Queue& queue = **firstBusy();
    const auto entry = queue.front();
    queue.pop_front();
    if (std::exchange(entry->started, true)) continue;
    lock.unlock();
    try {
      // A user's code can crash the compiler, so it is compiled in a runner.
      const auto build = [&](const Program& program, int architecture) {
        if (program.builtIn) return buildInThisProcess(program, architecture);
        return runner::buildApart(program, architecture, stop);
      };
      entry->kernel = std::make_shared<const CompiledKernel>(compileKernel(entry->program, entry->architecture, build));
    } catch (...) {
      entry->error = std::current_exception();
    }
    lock.lock();
    entry->finished = true;
    // A runner may have been killed, and NVRTC may yet be installed, so the next request tries again.
    if (entry->error && (!entry->program.builtIn || !hasNvrtc()))
      std::erase_if(entries_, [&](const auto& item) { return item.second == entry; });
    changed_.notify_all();
  }
}

}  // namespace warpdial
