// Acts on the events of one process of a program on a real GPU.
#pragma once

#include "engine/program/gpu_watch.h"

namespace warpdial {

class WatchedProcess {
 public:
  WatchedProcess(GpuWatch& watch, const Channel& channel, unsigned number)
      : watch_(watch), request_(watch.request_), log_(watch.log_), channel_(channel), number_(number) {}

  /// Throws Cancelled if the process ends meanwhile.
  void handle(const injection::Event& event);
  /// Logs what is left: the launches with no time, and a fault.
  void end();

 private:
  struct Kernel {
    std::string entry{};
    std::string name{};
    std::shared_ptr<const WatchedCode> code{};
    std::string whyNoCode{};  ///< Both are empty until the code has been looked for.
  };
  struct Site {
    uint32_t number = 0;  ///< In the log.
    std::string function{};
  };
  /// What came of holding the launch that is next to be told.
  struct Held {
    std::optional<CapturedLaunch> captured{};
    std::string whyNot{};
  };
  struct Fault {
    injection::CudaError error{};
    uint32_t site = 0;  ///< Of the call that found it.
  };

  void on(const injection::Hello& hello);
  static void on(const injection::CannotWatch& event);
  void on(const injection::AddSite& event);
  void on(const injection::AddKernel& event);
  void on(const injection::Launching& event);
  void on(const injection::Launched& event);
  void on(const injection::GraphLaunched& event);
  void on(const injection::LaunchRefused& event);
  void on(const injection::ErrorWasSeen& event);
  void on(const injection::CallFailed& event);
  void on(const injection::Finished& event);
  void on(const injection::Paused& event);

  bool hold(Kernel& kernel, const Launch& launch);
  void findCode(Kernel& kernel, bool isChosen);
  std::optional<std::string> waitForStream();
  std::string whyUncaptured(const Kernel& kernel) const;
  void await(uint32_t correlation, std::shared_ptr<OpenLaunch> launch);
  std::shared_ptr<OpenLaunch> openInGraph(uint32_t site);
  void finishKernel(const injection::Work& work);
  void reportFault(const Fault& fault);

  GpuWatch& watch_;
  const ProgramRequest& request_;
  RunLog& log_;
  const Channel& channel_;
  unsigned number_;

  bool poolsMemory_ = false;
  std::vector<Site> sites_{1};
  std::deque<Kernel> kernels_;
  std::map<std::string, std::string> graphNames_;  ///< By the name in the PTX.
  Held held_;
  std::multimap<uint32_t, std::shared_ptr<OpenLaunch>> running_;  ///< By correlation. A graph's are in order.
  std::vector<std::pair<std::shared_ptr<OpenLaunch>, uint32_t>> unfinished_;  ///< With their streams.
  std::optional<Fault> fault_;
  std::shared_ptr<OpenLaunch> faulted_;  ///< The launch that was waited for when the fault came.
};

}  // namespace warpdial
