// The thread that builds and steps a block for the DebugModel. The newest request wins.
#pragma once

#include "engine/debug/debugger.h"
#include "engine/debug/moments.h"
#include "engine/schedule/latest_worker.h"
#include "ui/model/debug_model.h"

namespace warpdial::ui {

/// A debug build numbers its regions in its own way, so a finding's array goes by its name.
struct NamedFinding {
  Finding finding;
  std::string array{};

  static NamedFinding of(const Finding& finding, const TraceReport& report) {
    if (finding.region == kNoRegion) return {.finding = finding};
    return {.finding = finding, .array = report.regions[finding.region].name};
  }
};

/// The latest write to a byte before a moment.
struct WrittenByte {
  int region = kNoRegion;
  int64_t offset = 0;
  debug::Moment before = 0;
  debug::Moment otherwise = 0;  ///< Where to stand if there is none.
};

struct StepRequest {
  /// All but a plain moment have yet to be looked for, and may lead to another thread too.
  std::variant<debug::Moment, debug::Bookmark, NamedFinding, WrittenByte> goal = debug::Moment{0};
  debug::FrameChoices choices{};
  std::vector<NamedFinding> faults{};  ///< For the timeline's marks.
};

struct StepAnswer {
  bool isNewest = false;  ///< Otherwise a later request is still to be answered.
  std::shared_ptr<const debug::StepFrame> frame{};
  debug::MotionFocus focus{};  ///< With what was found for the goal.
  std::string remark{};        ///< Why the goal was not found.
  std::string problem{};       ///< Why there is no frame.
};

class StepWorker : public QObject {
  Q_OBJECT

 public:
  explicit StepWorker(Compiler& compiler) : compiler_(&compiler) {}
  ~StepWorker() override { close(); }

  /// Later requests are for that block. Nothing that was asked before is answered.
  void open(std::shared_ptr<const Result> result, uint64_t block);
  /// Stops all work, and gives the block's memory back.
  void close();
  void request(StepRequest request);
  /// Runs the whole grid, on a thread of its own, for the last write to a byte of a buffer.
  void findWriter(std::shared_ptr<const Result> result, size_t buffer, uint64_t offset);
  void stopFindingWriter();

  bool isAnswered() const { return answered_ == requested_; }
  bool isCompiled() const { return isCompiled_; }
  bool isFindingWriter() const { return isFindingWriter_; }

 Q_SIGNALS:
  void compiled();
  void answered(const StepAnswer& answer);
  void faultsFound(const std::vector<DebugModel::FaultMark>& marks);
  /// With no block, `remark` says why none was found.
  void writerFound(std::optional<uint64_t> block, const WrittenByte& byte, const std::string& remark);

 private:
  struct Block {
    std::shared_ptr<const Result> result;
    uint64_t index = 0;
    std::stop_source stop{};  ///< A newer request for the same block must not start its build over.
  };

  /// Calls `deliver` on the window's thread, unless that work has been stopped by then.
  void post(const std::stop_token& stop, std::function<void()> deliver);
  // These run on the stepping thread.
  void build(const std::shared_ptr<const Block>& block);
  StepAnswer answer(const StepRequest& request);
  std::vector<DebugModel::FaultMark> findFaults(const std::vector<NamedFinding>& faults, const std::stop_token& stop);

  Compiler* compiler_;
  std::shared_ptr<Block> block_;
  uint64_t requested_ = 0;
  uint64_t answered_ = 0;
  uint64_t searches_ = 0;
  bool isCompiled_ = false;
  bool isFindingWriter_ = false;

  // For the stepping thread alone.
  std::shared_ptr<const Block> built_;
  std::unique_ptr<debug::Debugger> debugger_;
  std::map<std::string, std::optional<debug::Moment>> faultMoments_;  ///< By their messages.

  LatestWorker searching_;
  LatestWorker stepping_;
};

}  // namespace warpdial::ui
