// A device, and the target as it stands on that device: what every command on a TARGET starts from.
#pragma once

#include "app/gate.h"
#include "app/target.h"
#include "engine/measure/benchmarker.h"

namespace warpdial::app {

/// The path that --save writes. Other extensions are refused, so that a typing mistake cannot replace a source file.
std::filesystem::path savePath(const std::string& given);

DeviceRequest deviceRequest(const Options& options);
BenchmarkOptions benchmarkOptions(const Options& options, const MeasureOptions& measure);

struct Session {
  /// A command that only shows what is saved in an experiment leaves the GPU alone, unless an option names one.
  enum class Gpu : uint8_t { Untouched, UnlessSaved, Opened };
  Session(const Options& given, Gpu gpu);

  Plan plan() const { return benchmarker.plan(manifest, settings); }

  /// The usual sample, and for a program's launch also the blocks in which its run found faults.
  TraceOptions tracing(const Plan& plan, uint64_t shownBlock = 0) const;

  /// The plan's settings with the changes of --pin, timed; or else the saved pin. Fails where they have no timing.
  std::optional<Pin> pin(const Plan& plan);

  /// The experiment at those settings, with all that has been measured, and a saved target's pin, sweep and view.
  SavedExperiment capture(const Settings& at) const;
  /// Does nothing without --save.
  void save(const SavedExperiment& saved) const;

  const Options& options;
  Gate gate;
  std::shared_ptr<MeasurementStore> store = std::make_shared<MeasurementStore>();
  Target target;
  Compiler compiler;
  Benchmarker benchmarker;
  std::shared_ptr<const Manifest> manifest;
  Settings settings;
};

}  // namespace warpdial::app
