// Listens to the capture library in each process of a program, and fills the run's log.
#pragma once

#include "engine/program/gpu_check.h"
#include "engine/program/gpu_check_queue.h"
#include "engine/program/gpu_timeline.h"

namespace warpdial {

constexpr const char* kNoChecksReason = "--no-checks was given";

/// A launch, until it has both its time and its check. Two threads bring those.
struct OpenLaunch {
  LaunchRecord record{};     ///< The check may change it, and nothing else does meanwhile.
  uint64_t usefulBytes = 0;  ///< The check gives this too.
  uint32_t site = 0;
  uint64_t index = 0;
  std::optional<PlacedWork> time{};
  std::string fault{};  ///< What the GPU said of it.
  std::atomic<int> missingParts = 1;
};

/// What the processes of one program share. Any thread may call it.
class GpuWatch {
 public:
  /// `cupti` is the library that a process loads unless it has its own.
  GpuWatch(const ProgramRequest& request, Compiler& compiler, RunLog& log, std::string cupti, std::stop_token stop);

  /// Talks to one process until it has ended and its launches are checked. Fails where it cannot be watched.
  void serve(const Channel& channel);

  /// For when every process has been served. It adds what only then can be said. `openGpu` is called only if a kept
  /// launch is left to be replayed there.
  void conclude(ProgramRun& run, const std::function<std::shared_ptr<Gpu>()>& openGpu, const std::stop_token& stop);

 private:
  friend class WatchedProcess;

  /// Of one kernel, in all processes.
  struct History {
    unsigned holds = 0;
    std::set<std::string> captured{};  ///< A hash for each launch.
  };
  struct Choice {
    bool captures = false;
    bool holdsNext = false;
  };

  Choice choose(const WatchedCode& code, const Launch& launch, const std::string& arguments);
  std::shared_ptr<OpenLaunch> open(const std::string& kernel, const Launch& launch, uint32_t site);
  void check(const std::shared_ptr<OpenLaunch>& launch, CapturedLaunch captured,
             std::shared_ptr<const WatchedCode> code);
  /// The last part to arrive adds the launch to the log.
  void finishPart(OpenLaunch& launch);

  const ProgramRequest& request_;
  RunLog& log_;
  std::string cupti_;
  std::stop_token stop_;
  GpuCode code_;
  GpuTimeline timeline_;
  CaptureChecker checker_;
  std::atomic<unsigned> processes_ = 0;
  std::atomic<uint64_t> nextIndex_ = 0;
  std::atomic<uint64_t> capturedBytes_ = 0;
  std::mutex mutex_;
  std::map<std::string, History> histories_;
  CheckQueue checks_;
};

}  // namespace warpdial
