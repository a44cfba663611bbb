// A launch's time on any profile, and what limits it, from a short trace that is timed on a simulated SM.
#pragma once

#include "engine/estimate/line_times.h"
#include "engine/plan/plan.h"

namespace warpdial {

enum class Limit : uint8_t {
  Dram,
  DramPages,
  L2,
  L1,
  Shared,
  Constant,
  Issue,
  Arithmetic,
  Atomics,
  Latency,
  Blocks,
  Tail,
  Launch,
  Bus,
  Power
};
constexpr Names<Limit, 15> kLimitNames{{"dram", "dram-pages", "l2", "l1", "shared", "constant", "issue", "arithmetic",
                                        "atomics", "latency", "blocks", "tail", "launch", "bus", "power"}};
constexpr Names<Limit, 15> kLimitTitles{{"DRAM bandwidth", "Scattered DRAM", "L2 traffic", "L1 traffic",
                                         "Shared memory", "Constant cache", "Instruction issue", "Arithmetic",
                                         "Atomics", "Latency", "Starting blocks", "Idle SMs", "Launch overhead",
                                         "Copies", "Lower clock for power"}};

/// What the L1 and shared memory of one SM can move in a cycle, between them.
constexpr double kL1PassBytes = 128;

struct Estimate {
  struct Term {
    Limit limit = Limit::Dram;
    double microseconds = 0;  ///< If nothing else took any time.
    double share = 0;         ///< Of the whole time. The shares add up to 1.
  };
  struct Conflict {
    int line = 0;
    double microsecondsWithout = 0;
  };
  /// What the timed launches move at each level of memory, and the arithmetic that they do with that.
  struct Traffic {
    double l1Bytes = 0;  ///< Of the L1 and shared memory. Each pass counts as kL1PassBytes, however few it carries.
    double l2Bytes = 0;
    double dramBytes = 0;
    /// In FP32, by the lanes that are active.
    double flops = 0;
    // Likewise for the other kinds of arithmetic. A multiply-add counts 2.
    double doubleFlops = 0;
    double halfFlops = 0;
    double tensorFlops = 0;
    double tensorWork = 0;  ///< The multiply-adds of f16 that would take the tensor cores as long as tensorFlops do.
    MemoryPath path{};
  };

  Timing timing;
  std::vector<Term> terms;          ///< The largest share first.
  std::vector<Conflict> conflicts;  ///< The costliest first.
  bool extrapolated = false;
  Traffic traffic;
  LineTimes lines;
  std::string bandBasis;  ///< Where the width of the band comes from, as a sentence.

  /// "Shared memory, 62% of the time; without line 12's conflict this would take about 0.77 ms." A measured time
  /// stands in for the estimated one.
  std::string sentence(const std::optional<Timing>& measured = {}) const;
};

/// Adds `times` the bytes of `other`.
void addPath(MemoryPath& path, const MemoryPath& other, double times);

double copyMicroseconds(const Rates& rates, Place from, Place to, uint64_t bytes);

/// The useful bytes and the FLOP that its estimate would have, and no time. It is quicker, and fails likewise.
Timing workOf(const Plan& plan, const std::stop_token& stop);

/// Fails where the profile has no rates, the kernel faults, or the tracer cannot follow it.
Estimate estimateOf(const Plan& plan, const std::stop_token& stop = {});

}  // namespace warpdial
