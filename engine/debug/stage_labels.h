// Names a stage by the variables of the loops that it is in, as "gap = 4", or else by its line.
#pragma once

#include "engine/debug/flow_stages.h"
#include "engine/debug/variables.h"

namespace warpdial::debug {

class StageLabels {
 public:
  /// Its functions move the stepper.
  StageLabels(Stepper& stepper, const Variables& variables, const FlowLog& log, const Stages& stages);

  /// One for each of these writes, which should be in the order of time. An outer loop is named only where its
  /// variable differs among them.
  std::vector<std::string> of(const std::vector<WriteId>& writes);

 private:
  struct Counter {
    std::string name;
    std::string value;
    bool isInnermost = false;
  };

  /// The innermost first. Only those count that are the same for all threads, all through the stage.
  const std::vector<Counter>& countersAt(WriteId id);
  std::optional<Counter> counterAt(const LoggedWrite& write, int line);
  std::string plainLabel(const LoggedWrite& write) const;

  Stepper* stepper_;
  const Variables* variables_;
  const FlowLog* log_;
  const Stages* stages_;
  std::vector<std::string_view> lines_;
  std::map<uint32_t, std::vector<int>> stagesOfOp_;
  std::map<WriteId, std::vector<Counter>> counters_;
};

}  // namespace warpdial::debug
