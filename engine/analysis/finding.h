// Something that a trace shows about a kernel, in words: a fault, or advice.
#pragma once

#include <array>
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
  Uninitialized,
  BankConflict,
  Uncoalesced,
  Serialised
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
    FindingKindInfo{.kind = FindingKind::Uninitialized, .name = "uninitialized", .severity = Severity::Warning},
    FindingKindInfo{.kind = FindingKind::BankConflict, .name = "bank-conflict", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::Uncoalesced, .name = "uncoalesced", .severity = Severity::Advice},
    FindingKindInfo{.kind = FindingKind::Serialised, .name = "serialised", .severity = Severity::Advice},
};

struct Finding {
  FindingKind kind = FindingKind::Trap;
  int line = 0;
  std::string message;
  int otherLine = 0;                ///< Where two lines are involved, the later one.
  std::vector<unsigned> threads{};  ///< An example, numbered within `block`.
  uint64_t block = 0;
  int region = kNoRegion;

  std::string_view kindName() const;
  Severity severity() const;
  bool isError() const { return severity() == Severity::Error; }
  std::vector<int> lines() const;
};

}  // namespace warpdial
