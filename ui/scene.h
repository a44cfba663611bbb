// What the views show: one result, its bandwidth curve, and the one selection that they share.
#pragma once

#include <memory>
#include <optional>

#include "engine/explore/studies.h"

namespace warpdial::ui {

/// Names an access in a way that survives a change of knobs.
struct AccessKey {
  int line = 0;
  Space space = Space::Global;
  Operation operation = Operation::Load;
  std::string buffer;
  unsigned bytes = 0;

  static AccessKey of(const AccessSummary& access);
  bool operator==(const AccessKey&) const = default;
};

enum class BankRows : uint8_t { Lanes, Warps };

enum class DataColours : uint8_t { Warp, Count };

/// Whatever is not chosen follows the worst request.
struct Selection {
  std::optional<AccessKey> access;
  std::optional<unsigned> warp;
  std::optional<uint64_t> iteration;
  std::optional<unsigned> lane;
  std::optional<unsigned> bank;
  std::optional<size_t> step;
  std::optional<int> line;  ///< One that a finding names, which may have no access.
  BankRows bankRows = BankRows::Lanes;
  DataColours dataColours = DataColours::Warp;

  /// Nothing chosen, in the same kinds of picture.
  Selection cleared() const {
    Selection empty;
    empty.bankRows = bankRows;
    empty.dataColours = dataColours;
    return empty;
  }
};

/// The request that a view draws.
struct Focus {
  const AccessSummary* access = nullptr;  ///< Null where the kernel has none of the kind.
  const KeptRequest* kept = nullptr;      ///< Null where the chosen warp, or the shown block, makes no such request.
  unsigned warp = 0;

  uint64_t iteration() const { return kept != nullptr ? kept->iteration : 0; }
  bool isActive(unsigned lane) const { return kept != nullptr && hasLane(kept->request.lanes, lane); }

  /// What another warp did at the same access and iteration, if anything.
  const KeptRequest* ofWarp(unsigned other) const;

  /// "Line 12, shared load of tile, warp 0, iteration 0"
  std::string describe() const;
};

/// A run that later ones are set against.
struct Pin {
  Plan plan;
  Curve curve;
  Timing timing;
};

struct AppliedFix {
  std::string source;  ///< With the fix made.
  std::string description;
  std::optional<Timing> before;
};

struct Scene {
  std::shared_ptr<const Result> result;
  Curve curve;
  Selection selection;
  std::shared_ptr<const Pin> pin;  ///< Of the same kernel.
  Studies studies{};
  std::optional<AppliedFix> appliedFix{};

  const Launch& launch() const { return result->plan.experiment.launch; }

  Focus focus() const;
  Focus sharedFocus() const;
  Focus globalFocus() const;

  /// The instructions of the warp in focus, and the chosen one: by default, the request in focus.
  const std::vector<Step>& steps() const { return result->trace.steps[focus().warp]; }
  size_t stepIndex() const;

  /// The selection, moved to the worst request of this access.
  Selection choosing(const AccessSummary& access) const;

  /// The selection, held at this request.
  Selection pinnedTo(const Focus& focus) const;

  /// The lanes of `warp` to light up: the chosen one, or else those that use the chosen bank.
  LaneMask litLanes(unsigned warp) const;

  /// "(3, 1)"
  std::string threadName(unsigned warp, unsigned lane) const;

  /// The kernel, its knobs and its launch, but for the knob `except`.
  std::string describeExperiment(std::string_view except = {}) const;
};

/// The costliest access on a line, if it has any.
const AccessSummary* worstOnLine(const TraceReport& trace, int line);

}  // namespace warpdial::ui
