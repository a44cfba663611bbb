// Stepping through one block of the shown launch: where it stands, its breakpoints and its watched expressions.
#pragma once

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class StepWorker;
struct StepAnswer;
struct StepRequest;
struct WrittenByte;

/// How far one move goes. With no barrier or breakpoint on the way, it goes to the start or the end.
enum class Stride : uint8_t { Line, OverCalls, Barrier, Breakpoint, AllTheWay };
enum class Heading : uint8_t { Back, Forward };

class DebugModel : public QObject {
  Q_OBJECT

 public:
  /// The step at which a fault of this block happens.
  struct FaultMark {
    uint32_t moment = 0;
    Finding finding;
  };

  static constexpr int kUsualStepsPerSecond = 2;

  explicit DebugModel(ExperimentModel& experiment);
  ~DebugModel() override;

  /// Whether the window is in Step, and not in Explore. Nothing is built or run for it until then.
  bool isOn() const { return isOn_; }
  void setOn(bool on);
  /// Turns Step on at the start of the block, wherever it stood before.
  void startAfresh();
  /// Whether all that was asked for has been answered, by a frame or by the reason for none.
  bool isSettled() const;
  /// The same as Scene::step. It is null unless it is of the present source, controls and block.
  const debug::StepFrame* frame() const { return frame_.get(); }

  /// "Block 0"
  std::string headline() const;
  /// "16 threads · pass 2 of the loop", or what it is waiting for.
  std::string detail() const;
  /// What it is waiting for, or why nothing can be stepped. Empty while there is a frame.
  std::string status() const;
  /// What came of the last search, why the steps stop, and what the values leave out. It is often empty.
  std::string notice() const;
  /// "(3, 1)": the chosen thread.
  std::string threadName() const;

  /// The line that is about to run, or 0.
  int line() const;
  /// What stands at the ends of lines for the chosen thread, such as "gap = 4".
  std::map<int, std::string> lineNotes() const;
  /// The moment that was asked for last. The frame may still be of an earlier request.
  uint32_t moment() const;
  unsigned chosenThread() const;
  const std::vector<FaultMark>& faultMarks() const { return faultMarks_; }

  // Each of these does nothing while there is no frame.
  void step(Heading heading, Stride stride = Stride::Line);
  void seek(uint32_t moment);
  /// It stops at a breakpoint and at the end. From the end, it starts over.
  void setPlaying(bool playing);
  bool isPlaying() const { return player_.isActive(); }
  void setStepsPerSecond(double steps);
  /// Whether running that way would stop at a breakpoint.
  bool hasBreakpointAhead(Heading heading) const;

  /// Those of the kernel in front. They move with their lines as the source is edited.
  const std::set<int>& breakpoints() const { return breakpoints_; }
  void toggleBreakpoint(int line);
  void clearBreakpoints();

  /// Those of the kernel in front.
  const std::vector<std::string>& watches() const;
  /// One that cannot be read is taken out again, with watchRefused.
  void addWatch(std::string_view expression);
  void removeWatch(const std::string& expression);
  /// Values are worked out only for these threads and those near them.
  void setThreadsInSight(unsigned first, unsigned count);

  void chooseBlock(uint64_t block);
  void chooseThread(unsigned thread);
  /// Absent: the array that the present step is about.
  void chooseArray(std::optional<int> region);

  /// Takes all views to the finding's block, thread and line. For a fault, it also turns Step on, at that moment.
  void goToFinding(const Finding& finding);
  /// Goes to the step of this block that last wrote a byte of one of the stepper's regions, before a moment.
  void goToWrite(int region, int64_t offset, uint32_t before);
  /// Turns Step on, and goes to whichever block, thread and step last wrote that byte of one of the launch's buffers.
  void goToWriter(const std::string& buffer, uint64_t offset);

 Q_SIGNALS:
  void modeChanged();
  /// Anything above may have changed.
  void changed();
  /// The user has asked to be taken to a finding or to a write.
  void placeChosen();
  void watchRefused(const std::string& expression, const std::string& reason);

 private:
  /// What a frame is of. It is out of date as soon as any of this differs.
  struct Subject {
    std::shared_ptr<const Manifest> manifest;
    Settings settings;
    std::string profile;
    uint64_t block = 0;

    bool operator==(const Subject&) const = default;
  };

  void followExperiment();
  bool followSource();
  void followRung(const Program& program);
  void forgetFile();
  void followKernel();
  void followSelection();
  void followFindings();
  bool isEditPending() const;
  bool hasPresentResult() const;
  Subject subjectAt(uint64_t block) const;
  void open();
  void close();
  void send();
  void receive(const StepAnswer& answer);
  void checkNewWatches();

  // In debug_model_moves.cpp.
  /// False while a finding or a write is being looked for.
  bool isAtMoment() const;
  void moveTo(uint32_t moment);
  void playOneStep();
  void selectThread();
  void takeWantedFinding();
  void receiveWriter(std::optional<uint64_t> block, const WrittenByte& byte, const std::string& remark);

  ExperimentModel* experiment_;
  bool isOn_ = false;
  std::optional<Subject> subject_;  ///< Absent while nothing is being stepped.
  std::unique_ptr<StepRequest> wanted_;
  std::shared_ptr<const debug::StepFrame> frame_;
  std::vector<FaultMark> faultMarks_;
  std::string problem_;  ///< Why the subject cannot be stepped.
  std::string remark_;   ///< What came of the last search.
  QTimer player_;
  std::optional<Finding> wantedFinding_;  ///< It waits for the result of its launch.

  // Breakpoints belong to a manifest's source. Watches and the place belong to one kernel of it.
  struct Breakpoints {
    std::set<int> lines;
    std::string source;
    std::string rungFile;
  };
  std::string manifestId_;
  std::string source_;
  std::string rungFile_;  ///< Of a ladder, the name of `source_`.
  std::set<int> breakpoints_;
  std::map<std::string, Breakpoints> otherBreakpoints_;
  std::string kernelId_;
  std::map<std::string, std::vector<std::string>> otherWatches_;
  std::vector<std::string> newWatches_;  ///< No frame has yet shown whether they can be read.

  std::unique_ptr<StepWorker> worker_;
};

}  // namespace warpdial::ui
