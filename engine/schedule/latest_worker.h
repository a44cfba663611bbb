// A thread that runs only the newest job.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace warpdial {

class LatestWorker {
 public:
  /// A job may throw Cancelled, and nothing else.
  using Job = std::function<void(const std::stop_token&)>;

  LatestWorker();
  LatestWorker(const LatestWorker&) = delete;
  LatestWorker& operator=(const LatestWorker&) = delete;
  ~LatestWorker() { submit(nullptr); }

  /// Replaces the waiting job, and asks the running one to stop. It never waits for either. Null only stops.
  void submit(Job job);

  /// Whether a job is waiting, or is running and has not been asked to stop.
  bool isBusy();

 private:
  void serve(const std::stop_token& quit);

  std::mutex mutex_;
  std::condition_variable_any submitted_;
  Job waiting_;
  bool working_ = false;
  std::stop_source running_;
  std::jthread thread_;
};

}  // namespace warpdial
