// What `inspect` prints, as text or as JSON.
#pragma once

#include "app/options.h"
#include "engine/debug/inspection.h"

namespace warpdial::app {

struct ValuesReport {
  const Plan& plan;
  uint64_t block = 0;
  LineVisit visit;
  debug::LineInspection inspection{};
  std::string whyIncomplete{};  ///< Set where the block was stopped before some thread got to the line.
  std::string caveat{};
};

struct WritesReport {
  const Plan& plan;
  std::string name;
  debug::NamedElement element{};
  std::optional<uint64_t> block{};  ///< Set where the writes are those of one block.
  debug::WriteHistory history{};
  std::string caveat{};
};

void printValues(const ValuesReport& report, bool asJson);
void printWrites(const WritesReport& report, bool asJson);

}  // namespace warpdial::app
