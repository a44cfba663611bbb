// Runs a user's program on a thread of its own, and brings what comes of it over to the window's thread.
#pragma once

#include <QObject>

#include "engine/compile/diagnostics.h"
#include "engine/program/running.h"
#include "engine/schedule/latest_worker.h"

namespace warpdial::ui {

/// A run, or else why there is none.
struct RunOutcome {
  std::shared_ptr<const ProgramRun> run{};
  std::string problem{};                         ///< Empty with no run, if it was stopped before the program started.
  std::vector<Diagnostic> errors{};              ///< The compiler's, in any file.
  std::map<std::string, std::string> headers{};  ///< The texts that it was built with, by path.
};

class ProgramRunner : public QObject {
  Q_OBJECT

 public:
  /// `source` is the file that the request names. Its compiler options and include folders are added to the request.
  void start(ProgramRequest request, Program source);
  /// Ends the program. `ended` follows, with its launches so far.
  void stop() { stop_.request_stop(); }
  /// Ends all work, and reports nothing more of it.
  void abandon();
  /// `mainFound` follows if the source defines a `main`.
  void lookForMain(Program source);

 Q_SIGNALS:
  void progressed(const std::shared_ptr<const ProgramProgress>& progress);
  void ended(const RunOutcome& outcome);
  void mainFound();

 private:
  /// Calls `report` on the window's thread, unless the work has been abandoned by then.
  void post(uint64_t generation, std::function<void()> report);

  uint64_t generation_ = 0;
  std::stop_source stop_;
  LatestWorker reading_;
  LatestWorker running_;
};

}  // namespace warpdial::ui
