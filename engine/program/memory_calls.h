// The host's calls that allocate, free, copy and fill the simulated GPU's memory, and what can be wrong with them.
#pragma once

#include "engine/program/allocations.h"
#include "engine/program/run_log.h"

namespace warpdial {

class MemoryCalls {
 public:
  MemoryCalls(Allocations& allocations, const ProgramRequest& request, RunLog& log)
      : allocations_(allocations), request_(request), log_(log) {}

  protocol::Allocation answer(const protocol::Allocate& call);
  protocol::Allocation answer(const protocol::Free& call);
  protocol::Allocation answer(const protocol::FindAllocation& call);
  protocol::Outcome answer(const protocol::CheckCopy& call);
  protocol::Outcome answer(const protocol::Write& call);
  protocol::Outcome answer(const protocol::Read& call);
  protocol::Outcome answer(const protocol::Copy& call);
  protocol::Outcome answer(const protocol::Fill& call);
  protocol::Done answer(const protocol::ReportCrash& call);

 private:
  /// Null unless all of the box lies in one allocation that is in use.
  Allocation* holderOf(const protocol::Box& box);
  /// "d_c (4,000 bytes, allocated on line 12)", for a finding at that site.
  std::string describe(const Allocation& allocation, uint32_t site);
  bool checkBox(const protocol::Box& box, std::string_view verb, uint32_t site);
  void checkWritten(const protocol::Box& box, uint32_t site);
  bool isOnHost(const std::optional<protocol::Box>& box);

  Allocations& allocations_;
  const ProgramRequest& request_;
  RunLog& log_;
};

protocol::Allocation factsOf(const Allocation& allocation);

}  // namespace warpdial
