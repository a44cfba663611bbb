#include "engine/debug/line_table.h"

#include <algorithm>

namespace warpdial::debug {
namespace {

/// Instructions of one line that follow each other, but for the functions that are inlined among them.
struct LineRun {
  int line = 0;
  size_t begin = 0;
  size_t end = 0;
  bool isRepeat = false;  ///< The line has had a run before, as a statement of several lines may.
  bool isIncrement = false;
};

/// The function itself, or a copy of another that was inlined into it.
struct LineScope {
  uint32_t id = 0;
  int firstLine = 0;
  std::set<int> seen{};
  std::optional<size_t> run{};
};

class LineFinder {
 public:
  LineFinder(const ptx::Function& function, bool isDebugBuild)
      : function_(function), code_(function.instructions), isDebugBuild_(isDebugBuild), lines_(code_.size()) {}

  std::vector<InstructionLine> find() && {
    if (code_.empty()) return {};
    findRuns();
    findEntries();
    findGlue();
    findVisits();
    return std::move(lines_);
  }

 private:
  std::optional<size_t> targetOf(size_t at) const {
    if (code_[at].opcode != "bra" || code_[at].operands.empty()) return std::nullopt;
    const auto label = function_.labels.find(code_[at].operands[0].name);
    if (label == function_.labels.end() || label->second >= code_.size()) return std::nullopt;
    return label->second;
  }

  /// A debug build does not say where a line was inlined, but it starts each inlined function with such a jump.
  bool entersInlined(size_t at) const {
    return isDebugBuild_ && targetOf(at) == at + 1 && code_[at].operands[0].name.starts_with("$L__tmp");
  }

  bool isPlainJump(size_t at) const {
    return (code_[at].opcode == "bra" || code_[at].opcode == "ret") && !code_[at].guard && !entersInlined(at);
  }

  /// Otherwise it has only the line of the instruction above it in the text, which may be of another branch.
  bool hasOwnPlace(size_t at) const {
    if (code_[at].place == 0 || isBookkeeping(at)) return false;
    for (size_t before = at; before-- > 0;) {
      if (!isBookkeeping(before)) return code_[at].place != code_[before].place;
    }
    return true;
  }

  /// makeDebugPlan adds such instructions, to keep track of variables.
  bool isBookkeeping(size_t at) const { return code_[at].ptxLine == 0; }

  /// Functions do not overlap in the source, so a line that lies outside the innermost one is back in a caller.
  static bool leavesScope(const std::vector<LineScope>& scopes, int line) {
    const int first = scopes.back().firstLine;
    return line < first || std::ranges::any_of(scopes, [&](const LineScope& outer) {
             return first < outer.firstLine && outer.firstLine <= line;
           });
  }

  void findRuns() {
    const bool isForeign = !function_.isEntry && code_.front().line == 0;
    const auto firstWithLine = std::ranges::find_if(code_, [](const ptx::Instruction& one) { return one.line != 0; });
    int line = 0;
    if (!isForeign && firstWithLine != code_.end()) line = firstWithLine->line;
    std::vector<LineScope> scopes{{.firstLine = line}};
    for (size_t at = 0; at < code_.size(); ++at) {
      const bool hasLine = code_[at].line != 0;
      if (hasLine || isForeign) line = code_[at].line;
      const bool isOwn = scopes.front().firstLine <= line && line <= code_.back().line;
      if (hasLine && !isOwn && at > 0 && entersInlined(at - 1)) {
        scopes.push_back({.id = static_cast<uint32_t>(at), .firstLine = line});
      } else {
        while (scopes.size() > 1 && (isOwn || leavesScope(scopes, line))) scopes.pop_back();
      }
      LineScope& scope = scopes.back();
      if (!scope.run || runs_[*scope.run].line != line) {
        scope.run = runs_.size();
        runs_.push_back({.line = line, .begin = at, .isRepeat = !scope.seen.insert(line).second});
      }
      runOf_.push_back(scope.run.value());
      runs_[runOf_.back()].end = at + 1;
      const size_t depth = scopes.size() - (isForeign && scopes.size() > 1 ? 2 : 1);
      lines_[at] = {.line = line, .scope = scope.id, .depth = static_cast<uint8_t>(depth)};
    }
  }

  /// The instructions to which a thread can jump from another line, or from further on in the same line.
  void findEntries() {
    isEntry_.resize(code_.size());
    for (size_t at = 0; at < code_.size(); ++at) {
      const auto target = targetOf(at);
      if (!target) continue;
      const LineRun& there = runs_[runOf_[*target]];
      if (*target <= at || at < there.begin) isEntry_[*target] = true;
      LineRun& own = runs_[runOf_[at]];
      if (*target < own.begin && own.isRepeat && own.line == there.line) own.isIncrement = true;
    }
  }

  /// Where branches meet, the compiler moves their values into one register before it names the next line. All of a
  /// function's `return` statements meet in the same way.
  void findGlueAtLabel(size_t label) {
    size_t end = label;
    while (end < code_.size() && !hasOwnPlace(end) && code_[end].opcode != "ret" && code_[end].opcode != "bra" &&
           code_[end].opcode != "call")
      ++end;
    const bool onlyReturns =
        isDebugBuild_ && isEntry_[label] && end < code_.size() && !hasOwnPlace(end) && code_[end].opcode == "ret";
    for (size_t at = label; at < end && (onlyReturns || code_[at].opcode == "mov" || isBookkeeping(at)); ++at)
      lines_[at].isGlue = true;
  }

  /// It has the line of the function's name and no column, and fetches the parameters.
  void findPrologue() {
    for (size_t at = 0; at < runs_.front().end && (code_[at].column == 0 || isBookkeeping(at)); ++at)
      lines_[at].isGlue = true;
  }

  void findGlue() {
    if (isDebugBuild_ && lines_[0].line != 0) findPrologue();
    for (const auto& [name, label] : function_.labels) {
      // The other labels are for the debug information.
      if (label < code_.size() && lines_[label].line != 0 && !name.starts_with("$L__tmp")) findGlueAtLabel(label);
    }
    bool workFollows = false;  // In the same run.
    for (size_t at = code_.size(); at-- > 0;) {
      if (at + 1 < code_.size() && runOf_[at] != runOf_[at + 1]) workFollows = false;
      if (isBookkeeping(at) && (at == 0 || runOf_[at] != runOf_[at - 1] || !workFollows)) lines_[at].isGlue = true;
      if (isPlainJump(at) && (lines_[at].line == 0 || !hasOwnPlace(at) || (workFollows && targetOf(at) == at + 1)))
        lines_[at].isGlue = true;
      workFollows |= !lines_[at].isGlue;
    }
  }

  void findVisits() {
    std::vector<bool> awaitsVisit(runs_.size());
    for (size_t at = 0; at < code_.size(); ++at) {
      const size_t index = runOf_[at];
      const LineRun& run = runs_[index];
      // In optimised code, a line that comes again may as well be a copy from an unrolled loop.
      const bool resumes = isDebugBuild_ && run.isRepeat && !run.isIncrement;
      if (run.line != 0 && !resumes && (at == run.begin || isEntry_[at])) awaitsVisit[index] = true;
      lines_[at].isIncrement = run.isIncrement;
      if (!lines_[at].isGlue) lines_[at].startsVisit = awaitsVisit[index];
      if (!lines_[at].isGlue || (isPlainJump(at) && targetOf(at) != at + 1)) awaitsVisit[index] = false;
    }
  }

  const ptx::Function& function_;
  const std::vector<ptx::Instruction>& code_;
  bool isDebugBuild_;
  std::vector<LineRun> runs_;
  // For each instruction.
  std::vector<InstructionLine> lines_;
  std::vector<size_t> runOf_;
  std::vector<bool> isEntry_;
};

}  // namespace

std::vector<InstructionLine> linesOf(const ptx::Function& function, bool isDebugBuild) {
  return LineFinder(function, isDebugBuild).find();
}

}  // namespace warpdial::debug
