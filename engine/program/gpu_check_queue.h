// Runs the checks of captured launches one after another on a thread of its own, so that the program need not wait.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace warpdial {

class CheckQueue {
 public:
  /// `bytes` is what the check holds until it has run. This waits while too many are held. The check must not throw.
  void add(uint64_t bytes, std::function<void()> check);
  void waitForAll();

 private:
  struct Waiting {
    uint64_t bytes = 0;
    std::function<void()> check{};
  };

  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Waiting> waiting_;  ///< The first may be running.
  uint64_t bytes_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace warpdial
