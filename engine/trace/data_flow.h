// Follows values back through a decoded kernel, to the loads, arguments and special registers that they come from.
// It knows nothing of one run: a register may hold what any op writes to it.
#pragma once

#include <span>

#include "engine/trace/global_map.h"
#include "engine/trace/op.h"

namespace warpdial::trace {

class DataFlow {
 public:
  explicit DataFlow(const Code& code);

  /// A register, as one op reads it.
  struct Use {
    uint32_t position = 0;
    Slot slot = 0;
  };
  struct Sources {
    std::vector<const Op*> steps;  ///< The ops that compute the value.
    std::vector<const Op*> reads;  ///< Those that fetch a part of it from memory. It is not followed past them.
    std::vector<Slot> leaves;      ///< Constants, the kernel's arguments, and special registers but for threadIdx.x.
  };

  /// With `within`, only the ops of that loop are followed.
  Sources sourcesOf(std::span<const Use> uses, const Loop* within = nullptr);
  Sources sourcesOf(Use use, const Loop* within = nullptr) { return sourcesOf({&use, 1}, within); }
  static std::vector<Use> inputsOf(const Op& op);

  struct Condition {
    Use use;
    bool endsLoop = false;
  };
  /// Those that decide whether a thread runs that op, and how often.
  std::vector<Condition> conditionsOf(uint32_t position) const;

  /// The globals that the address may point into. Absent where it may be any, as for a pointer that was loaded.
  std::optional<std::vector<size_t>> globalsAt(Use address, const GlobalMap& map);

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};
  /// One of the ops that write a slot, with the next of them.
  struct Writer {
    uint32_t index = 0;
    uint32_t next = kNone;
  };

  /// The ops are numbered by position, and those of the prologue come after them.
  const Op& opAt(uint32_t index) const;
  void addWriter(Slot slot, uint32_t index);
  template <typename Visit>
  void forEachWriter(uint32_t reader, Slot slot, Visit visit) const;
  uint32_t reachOf(const Op& branch) const;

  const Code* code_;
  std::vector<uint32_t> firstWriters_;  ///< For each slot. A call's argument counts as the slot of its address.
  std::vector<Writer> writers_;
  std::vector<uint64_t> constants_;  ///< For each slot: the first lane's value, or 0.
  std::vector<uint32_t> visits_;     ///< For each op: the last search that came to it.
  uint32_t search_ = 0;
};

}  // namespace warpdial::trace
