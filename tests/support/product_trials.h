// Every form of mma and wgmma as a kernel in PTX, with seeded operands. Each block of 128 threads is one trial, with
// its own kind of numbers and its own descriptors.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpdial::testing {

struct ProductTrials {
  static constexpr unsigned kTrials = 12;
  static constexpr unsigned kThreads = 128;

  std::string name;  ///< The instruction, with the operands that are no registers.
  std::string ptx;   ///< Of `run(results, inputs)`.
  std::vector<uint64_t> inputs;
  uint64_t resultWords = 0;  ///< Of 64 bits, by trial, register and thread.
};

size_t productFormCount();
ProductTrials productTrialsOf(size_t index);

}  // namespace warpdial::testing
