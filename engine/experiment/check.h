// Compares what a launch wrote with the CPU reference.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/experiment/reference.h"

namespace warpdial {

enum class Coverage : uint8_t { Sample, All };

struct ResultCheck {
  uint64_t checkedElements = 0;
  uint64_t totalElements = 0;
  std::optional<std::string> mismatch;  ///< The first wrong element that was seen.
};

/// Copies bytes of the output buffer. It is called on the caller's thread only.
using ReadOutput = std::function<void(uint64_t offset, std::span<std::byte> out)>;

/// Compares the output buffer with the reference. Coverage::Sample checks only both ends of the buffer and some seeded
/// stretches between them.
ResultCheck checkOutput(const Experiment& experiment, const Reference& reference, const ReadOutput& read,
                        Coverage coverage, const std::stop_token& stop = {});

}  // namespace warpdial
