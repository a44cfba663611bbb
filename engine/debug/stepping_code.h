// A kernel's ops as the stepper sees them: by line of the source, and with registers that can be found by name.
#pragma once

#include <unordered_map>

#include "engine/debug/line_table.h"
#include "engine/trace/call_map.h"

namespace warpdial::debug {

/// What the stepper knows of one op. An op of another file's function has the line of the call that led to it.
struct OpLine : InstructionLine {
  /// Equal for the ops of one line in one call of its function.
  uint32_t statement = 0;
  /// A segment is a stretch of ops that threads always run as a whole.
  uint32_t segment = 0;
  uint32_t segmentEnd = 0;
  bool isLatch = false;  ///< The jump back to the head of a loop.
  /// For a latch of a loop that may wait for other threads: after so many passes in vain, they get a turn. Otherwise 0.
  uint8_t patience = 0;
};

class SteppingCode {
 public:
  struct NamedRegister {
    trace::Slot slot = 0;
    std::vector<uint32_t> writers{};  ///< The positions of the instructions that write it.
  };

  SteppingCode(const trace::Code& decoded, trace::CallMap calls, const CompiledKernel& kernel);

  const std::shared_ptr<const trace::Code>& running() const { return running_; }
  const trace::CallMap& calls() const { return calls_; }
  const OpLine& operator[](uint32_t position) const { return lines_[position]; }
  uint32_t segments() const { return lines_.back().segment + 1; }

  /// The position of the first op that is no glue, for a thread that stands at that one.
  uint32_t skipGlue(uint32_t position) const;
  /// Whether the instruction has a line of its own in the user's file.
  bool isInSource(trace::OpOrigin origin) const;
  /// makeDebugPlan gives each variable such a register, and others that say whether it has been set.
  static bool holdsVariable(std::string_view name) { return name.starts_with("%var"); }
  /// Null for a name that the call does not have. Where there are registers of variables, only those can be found.
  const NamedRegister* findRegister(uint32_t call, const std::string& name) const;
  /// Those at which a thread can stop, ascending.
  std::vector<int> linesWithCode() const;

 private:
  const InstructionLine& lineAt(trace::OpOrigin origin) const;
  void findLines(const trace::Code& code);
  void findLatches(const trace::Code& code);
  void findSegments(const trace::Code& code);
  void findRegisters(const trace::Code& code);

  trace::CallMap calls_;
  bool isDebugBuild_;
  std::map<const ptx::Function*, std::vector<InstructionLine>> tables_;
  std::vector<OpLine> lines_;
  std::vector<std::unordered_map<std::string, NamedRegister>> registers_;  ///< For each call.
  std::shared_ptr<const trace::Code> running_;
};

}  // namespace warpdial::debug
