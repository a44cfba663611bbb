// Something that a trace shows about a kernel, in words: a fault, or advice.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/trace/events.h"

namespace warpdial {

/// An error makes a command exit with 1. Warnings and advice do so only where --fail-on names them.
enum class Severity : uint8_t { Error, Warning, Advice };
constexpr Names<Severity, 3> kSeverityNames{{"error", "warning", "advice"}};

enum class FindingKind : uint8_t {
  OutOfBounds,
  Misaligned,
  DivergentBarrier,
  Trap,
  Race,
  BadMask,
  Hang,
  BadBarrier,
  BadWarpgroup,
  MissingWait,
  BadLaunch,
  BadCopy,
  BadFree,
  UseAfterFree,
  HostPointer,
  Crash,
  FailedCall,
  Uninitialized,
  EarlyExit,
  Incomplete,
  Unwritten,
  BankConflict,
  Uncoalesced,
  Serialised,
  DoublePrecision,
  LocalMemory
};

struct FindingKindInfo {
  FindingKind kind;
  std::string_view name;  ///< In the JSON, and for --fail-on.
  Severity severity;
};

/// One row for each kind, in any order.
inline constexpr std::array kFindingKinds{
    FindingKindInfo{.kind = FindingKind::OutOfBounds, .name = "out-of-bounds", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::Misaligned, .name = "misaligned", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::DivergentBarrier, .name = "divergent-barrier", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::Trap, .name = "trap", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::Race, .name = "race", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadMask, .name = "bad-mask", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::Hang, .name = "hang", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadBarrier, .name = "bad-barrier", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadWarpgroup, .name = "bad-warpgroup", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::MissingWait, .name = "missing-wait", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadLaunch, .name = "bad-launch", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadCopy, .name = "bad-copy", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::BadFree, .name = "bad-free", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::UseAfterFree, .name = "use-after-free", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::HostPointer, .name = "host-pointer", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::Crash, .name = "crash", .severity = Severity::Error},
    FindingKindInfo{.kind = FindingKind::FailedCall, .name = "failed-call", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::Uninitialized, .name = "uninitialized", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::EarlyExit, .name = "early-exit", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::Incomplete, .name = "incomplete", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::Unwritten, .name = "unwritten", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::BankConflict, .name = "bank-conflict", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::Uncoalesced, .name = "uncoalesced", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::Serialised, .name = "serialised", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::DoublePrecision, .name = "double-precision", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::LocalMemory, .name = "local-memory", .severity = Severity::Advice},
};

/// Where a barrier would order the two accesses of a race.
struct MissingBarrier {
  int afterLine = 0;  ///< The line of the access that the program means to come first.
  int beforeLine = 0;
  bool nextPass = false;    ///< The second access is on the next pass of a loop.
  bool withinWarp = false;  ///< Only lanes of one warp were seen to race, so `__syncwarp` may do.
};

/// One thread's access, as an example of a finding.
struct ExampleAccess {
  uint64_t block = 0;
  unsigned thread = 0;
  int line = 0;
  Operation operation = Operation::Load;
  int64_t offset = 0;  ///< In bytes, from the start of the finding's region.
};

struct Finding {
  FindingKind kind = FindingKind::Trap;
  int line = 0;
  std::string message;
  int otherLine = 0;                ///< Where two lines are involved, the later one.
  std::vector<unsigned> threads{};  ///< An example, numbered within `block`.
  uint64_t block = 0;
  int region = kNoRegion;
  std::optional<Space> space{};          ///< Of the memory that is raced on, overrun or unwritten.
  std::optional<uint64_t> otherBlock{};  ///< The block of the second thread, where that is not `block`.
  std::vector<int> moreLines{};          ///< Those of the findings with the same cause, which were merged into this.
  std::optional<MissingBarrier> missingBarrier{};
  bool restsOnGuess = false;              ///< A fault that other arguments or data may not have. It is only a warning.
  std::vector<ExampleAccess> examples{};  ///< Both accesses of a race, or the one that faulted.
  std::string otherKernel{};              ///< Its kernel, where it is of another launch than the shown one.

  std::string_view kindName() const;
  Severity severity() const;
  bool isError() const { return severity() == Severity::Error; }
  std::vector<int> lines() const;
};

}  // namespace warpdial
