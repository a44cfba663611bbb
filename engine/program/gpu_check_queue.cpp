#include "engine/program/gpu_check_queue.h"

#include "engine/platform/system.h"
#include "engine/program/program_run.h"

namespace warpdial {

void CheckQueue::add(uint64_t bytes, std::function<void()> check) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return waiting_.empty() || bytes_ + bytes <= kMostKeptLaunchBytes; });
  bytes_ += bytes;
  waiting_.push_back({.bytes = bytes, .check = std::move(check)});
  changed_.notify_all();
}

void CheckQueue::waitForAll() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return waiting_.empty(); });
}

void CheckQueue::serve(const std::stop_token& stop) {
  // The program's own threads come first, or its GPU would stand idle.
  lowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    std::function<void()> check = std::move(waiting_.front().check);
    lock.unlock();
    std::exchange(check, {})();
    lock.lock();
    bytes_ -= waiting_.front().bytes;
    waiting_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace warpdial
