// A pause that a newer request cuts short.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "engine/base/error.h"

namespace warpdial {

/// Throws Cancelled.
inline void rest(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  throwIfCancelled(stop);
}

}  // namespace warpdial
