#include "engine/plan/compiler.h"

#include "engine/base/error.h"
#include "engine/compile/build.h"
#include "engine/platform/system.h"
#include "engine/runner/connection.h"

namespace warpdial {
namespace {

constexpr size_t kKeptKernels = 256;
/// A debug build can take megabytes, so a new one replaces those that none of this many latest requests was for.
constexpr uint64_t kDebugBuildLifetime = 32;

/// A user's code can crash NVRTC, so it is compiled in a runner. nvcc is a process of its own already.
BuildFunction buildFunctionFor(const std::stop_token& stop) {
  return [stop](const Program& program, int architecture) {
    if ((program.builtIn && !program.hasDebugInfo) || program.compiler == CompilerKind::Nvcc)
      return build(program, architecture, /*careful=*/false, stop);
    return runner::buildApart(program, architecture, stop);
  };
}

}  // namespace

Compiler::Compiler(BackgroundPriority priority) {
  for (Lane* lane : {&nvrtc_, &nvcc_}) {
    // One thread is kept free for what the user is waiting for.
    threads_.emplace_back([this, lane](const std::stop_token& stop) { serve(stop, {&lane->now}); });
    threads_.emplace_back([this, lane, priority](const std::stop_token& stop) {
      if (priority == BackgroundPriority::Low) lowerThreadPriority();
      std::vector<Queue*> queues{&lane->later, &lane->ahead};
      // On a busy machine, nvcc at a low priority could keep the user waiting for many seconds.
      if (lane == &nvrtc_) queues.insert(queues.begin(), &lane->now);
      serve(stop, queues);
    });
  }
}

Compiler::Lane& Compiler::laneOf(const Program& program) {
  // Of a saved experiment, only the saved PTX is assembled.
  if (program.compiler == CompilerKind::Nvcc && !program.isolated) return nvcc_;
  return nvrtc_;
}

std::shared_ptr<const CompiledKernel> Compiler::get(const Program& program, int architecture,
                                                    const std::stop_token& stop, Urgency urgency) {
  std::unique_lock lock(mutex_);
  const auto entry = entryFor(program, architecture);
  if (!entry->finished) {
    Queue& queue = urgency == Urgency::Now ? laneOf(program).now : laneOf(program).later;
    queue.push_back(entry);
    changed_.notify_all();
    ++entry->waiting;
    const bool finished = changed_.wait(lock, stop, [&] { return entry->finished; });
    --entry->waiting;
    if (!finished) {
      if (const auto queued = std::ranges::find(queue, entry); queued != queue.end()) queue.erase(queued);
      if (entry->superseded && entry->waiting == 0) entry->running.request_stop();
      throw Cancelled();
    }
  }
  if (entry->error) std::rethrow_exception(entry->error);
  return entry->kernel;
}

bool Compiler::has(const Program& program, int architecture) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(programKey(program, architecture));
  return found != entries_.end() && found->second->finished;
}

void Compiler::compileAhead(const std::vector<Program>& programs, int architecture) {
  const std::scoped_lock lock(mutex_);
  Queue& ahead = programs.empty() ? nvrtc_.ahead : laneOf(programs.front()).ahead;
  ahead.clear();
  for (const Program& program : programs) ahead.push_back(entryFor(program, architecture));
  changed_.notify_all();
}

void Compiler::stopNvccButFor(const Program& program, int architecture) {
  const std::scoped_lock lock(mutex_);
  const auto wanted = entryFor(program, architecture);
  for (const auto& [key, entry] : entries_) {
    if (entry == wanted || !entry->started || entry->finished || &laneOf(entry->program) != &nvcc_) continue;
    entry->superseded = true;
    if (entry->waiting == 0) entry->running.request_stop();
  }
  nvcc_.ahead.clear();
}

std::vector<Compiler::Build> Compiler::builds() {
  const std::scoped_lock lock(mutex_);
  std::map<uint64_t, const Entry*, std::greater<>> byUse;
  for (const auto& [key, entry] : entries_) {
    if (entry->finished && !entry->error && !entry->program.hasDebugInfo) byUse[entry->lastUse] = entry.get();
  }
  std::vector<Build> all;
  all.reserve(byUse.size());
  for (const auto& [use, entry] : byUse)
    all.push_back({.program = entry->program, .architecture = entry->architecture, .kernel = entry->kernel});
  return all;
}

std::shared_ptr<Compiler::Entry> Compiler::entryFor(const Program& program, int architecture) {
  auto& slot = entries_[programKey(program, architecture)];
  if (!slot) {
    slot = std::make_shared<Entry>();
    slot->program = program;
    slot->architecture = architecture;
  }
  slot->lastUse = ++clock_;
  slot->superseded = false;
  auto entry = slot;
  if (program.hasDebugInfo) {
    std::erase_if(entries_, [&](const auto& item) {
      const Entry& other = *item.second;
      return other.program.hasDebugInfo && other.finished && other.lastUse + kDebugBuildLifetime < clock_;
    });
  }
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
    std::stop_source running = entry->running = std::stop_source();
    lock.unlock();
    std::exception_ptr error;
    try {
      const std::stop_callback onQuit(stop, [&] { running.request_stop(); });
      entry->kernel = std::make_shared<const CompiledKernel>(
          compileKernel(entry->program, entry->architecture, buildFunctionFor(running.get_token())));
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    finish(entry, error);
    changed_.notify_all();
  }
}

void Compiler::finish(const std::shared_ptr<Entry>& entry, std::exception_ptr error) {
  if (error && entry->running.stop_requested()) {
    // Someone may have asked for it again while it was being stopped.
    entry->started = false;
    if (entry->waiting > 0) laneOf(entry->program).now.push_front(entry);
    return;
  }
  entry->error = std::move(error);
  entry->finished = true;
  // Where nvcc has stepped in for NVRTC, it need not build the same again when it is asked by name.
  if (entry->kernel && entry->kernel->needsNvcc && !entry->program.isolated) {
    Program program = entry->program;
    program.compiler = CompilerKind::Nvcc;
    if (const auto twin = entryFor(program, entry->architecture); !std::exchange(twin->started, true)) {
      twin->kernel = entry->kernel;
      twin->finished = true;
    }
  }
  // A runner may have been killed, and NVRTC may yet be installed, so the next request tries again.
  if (entry->error && (!entry->program.builtIn || !hasNvrtc()))
    std::erase_if(entries_, [&](const auto& item) { return item.second == entry; });
}

}  // namespace warpdial
