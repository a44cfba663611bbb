// What came of asking for the time at some settings: a timing, or the reason why there is none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/estimate/timing.h"

namespace warpdial {

enum class Status : uint8_t { Pending, Timed, Wrong, Failed, Refused, NotRecorded, NotTimed };
constexpr Names<Status, 7> kStatusNames{{"pending", "ok", "wrong", "failed", "refused", "not-recorded", "not-timed"}};

struct Estimate;

struct Measurement {
  Status status = Status::Pending;
  std::string message;  ///< Why there is no timing. Beside a timing, it says how the launch was shrunk.
  std::optional<Timing> timing;
  std::optional<ResultCheck> verdict;
  std::optional<Settings> shrunkTo;
  std::optional<std::string> difference{};  ///< From the output at the settings that a sweep or a search started with.
  bool compared = false;
  std::shared_ptr<const Estimate> estimate{};  ///< Behind an estimated timing.

  std::optional<Timing> realTiming() const {
    if (estimate) return std::nullopt;
    return timing;
  }

  bool kernelAtFault() const { return status == Status::Wrong || status == Status::Failed; }
};

/// The status and the message to show. An output that differs takes the place of the measurement's own.
inline std::string_view statusOf(const Measurement& measurement) {
  if (measurement.difference) return "differs";
  return kStatusNames[measurement.status];
}
inline std::string noticeOf(const Measurement& measurement) {
  if (measurement.difference) return "the output differs from the starting one: " + *measurement.difference;
  return measurement.message;
}

inline Measurement untimed(Status status, std::string message) {
  return {.status = status, .message = std::move(message)};
}

}  // namespace warpdial
