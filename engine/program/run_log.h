// Gathers a ProgramRun while the program runs, within its limits. Any thread may call it.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/code/call_site.h"
#include "engine/program/running.h"

namespace warpdial {

class RunLog {
 public:
  explicit RunLog(const ProgramRequest& request);

  /// Returns the site's number. Site 0 is an unknown place.
  uint32_t addSite(CallSite site);
  /// "line 12" or "main.cu:12", as it is best said beside a finding at `from`. Empty where the line is not known.
  std::string describeSite(uint32_t site, uint32_t from);

  /// Returns the launch's index. Until the next is started or this one is added, it shows as the progress.
  uint64_t startLaunch(const std::string& kernel, uint64_t blocks);
  std::atomic<uint64_t>& finishedBlocks() { return finishedBlocks_; }
  /// Whether it is worth looking at that launch's data, of that size, with a view to keeping it.
  bool mayKeep(const LaunchRecord& launch, uint64_t bytes);
  /// Whether that launch is to be kept, at the cost of `newBytes` that no kept launch holds yet. They are then counted.
  bool admits(const LaunchRecord& launch, uint64_t newBytes);
  /// Launches may be added in any order.
  void addLaunch(LaunchRecord launch, uint32_t site);
  void addTransfer(const TransferRecord& transfer);

  /// A finding of one kind at one site is kept once, and counted.
  void addFinding(uint32_t site, FindingKind kind, std::string message);
  /// A launch that was refused. Its finding says so if the program never hears of it.
  void addRefusedLaunch(uint32_t site, std::string why);
  void noteErrorWasSeen();
  void addNote(std::string text);
  void addOutput(std::string_view text, bool isErrorOutput);

  // The time for which the program has made no call.
  void beginCall() { ++openCalls_; }
  void endCall() {
    ++finishedCalls_;
    --openCalls_;
  }
  /// Only one thread may ask.
  double idleSeconds();

  /// The program is to be ended. The first reason stands.
  void requestEnd(ProgramRun::Ending ending, std::string text);
  /// It is stopped once an end has been requested.
  std::stop_token stopToken() const { return stop_.get_token(); }

  ProgramProgress progress();
  /// `exitCode` and `text` say how its process ended.
  ProgramRun finish(int exitCode, bool crashed, const std::string& text);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::mutex mutex_;
  std::atomic<uint64_t> finishedBlocks_ = 0;
  std::atomic<uint64_t> openCalls_ = 0;
  std::atomic<uint64_t> finishedCalls_ = 0;
  std::stop_source stop_;
};

}  // namespace warpdial
