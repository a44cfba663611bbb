#include "engine/schedule/latest_worker.h"

#include "engine/base/error.h"

namespace warpdial {

LatestWorker::LatestWorker() : thread_([this](const std::stop_token& quit) { serve(quit); }) {}

void LatestWorker::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  running_.request_stop();
  submitted_.notify_one();
}

bool LatestWorker::isBusy() {
  const std::scoped_lock lock(mutex_);
  return waiting_ != nullptr || (working_ && !running_.stop_requested());
}

void LatestWorker::serve(const std::stop_token& quit) {
  while (true) {
    std::unique_lock lock(mutex_);
    working_ = false;
    if (!submitted_.wait(lock, quit, [&] { return waiting_ != nullptr; })) return;
    const Job job = std::exchange(waiting_, nullptr);
    working_ = true;
    running_ = std::stop_source();
    const std::stop_token stop = running_.get_token();
    lock.unlock();
    try {
      job(stop);
    } catch (const Cancelled&) {
      continue;
    }
  }
}

}  // namespace warpdial
