// An observer that hears of each write before it is made, and makes it itself. Ordinary tracing pays nothing for this,
// as only a copy of the code calls it: see running_code.h.
#pragma once

#include <functional>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// Bytes that one lane is about to write.
struct WriteTarget {
  static constexpr unsigned kMostBytes = 16;

  unsigned lane = 0;
  unsigned bytes = 0;
  Location location;  ///< A shared address has the rank of its block, as it does in a register.

  bool overlaps(Location start, uint64_t count) const {
    return location.space == start.space && location.address < start.address + count &&
           start.address < location.address + bytes;
  }
};

/// One warp's store, atomic or copy, which has yet to be made.
struct PendingWrite {
  enum class Form : uint8_t { Plain, AsyncCopy, Tiles, Fragment, Bulk, Barrier };

  const Op& op;
  Warp& warp;
  LaneMask lanes = 0;
  Form form = Form::Plain;

  Operation operation() const { return op.role == Role::Updates ? Operation::Atomic : Operation::Store; }
};

/// Where a lane's load, store or atomic of the plain kind goes.
inline Location locationOfLane(const Op& op, const Warp& warp, unsigned lane) {
  const uint64_t address = warp.registers[op.in[0]].lanes[lane] + op.offset;
  if (!op.space) return fromGeneric(address);
  if (*op.space == Space::Global) return {.space = Space::Global, .address = address};
  return {.space = *op.space, .address = static_cast<uint32_t>(address)};
}

class WriteWatcher : public TraceObserver {
 public:
  /// The code that the watching one was made from. It must be given before any block runs.
  void setDecodedCode(const Code& decoded) { decoded_ = &decoded; }

  /// It must call `make` or `makeAndCompare`.
  virtual void onWrite(const PendingWrite& write) = 0;
  /// Comes before a volatile or acquiring load.
  virtual void onPoll(const Op& /*op*/, const Warp& /*warp*/, LaneMask /*lanes*/) {}
  /// The lanes' local bytes at that address hold no variable's value any more.
  virtual void onForget(const Warp& /*warp*/, LaneMask /*lanes*/, uint64_t /*address*/, uint64_t /*bytes*/) {}
  void make(const Op& op, Warp& warp, LaneMask lanes) const { decoded_->ops[op.position].run(op, warp, lanes); }

  void beginBlock(uint64_t /*block*/) override {}
  void onRequest(const Site& /*site*/, const Request& /*request*/) override {}
  void onFault(const Fault& /*fault*/) override {}
  bool wantsAccesses() const override { return false; }

 protected:
  using Contents = std::array<std::byte, WriteTarget::kMostBytes>;
  using Compare = std::function<void(const WriteTarget& target, const Contents& before, const Contents& after)>;

  void make(const PendingWrite& write) const { make(write.op, write.warp, write.lanes); }
  /// In the order that they are written. The list lasts until the next call.
  std::span<const WriteTarget> targetsOf(const PendingWrite& write);
  /// Lanes that write to one place do so one by one, so that each finds what the one before it left.
  void makeAndCompare(const PendingWrite& write, const Compare& compare);

 private:
  const Code* decoded_ = nullptr;
  std::vector<WriteTarget> targets_;
  std::vector<Contents> contents_;
};

/// Makes each op that writes memory, or polls it, go through the warp's observer, which must be a WriteWatcher.
void watchWrites(Code& code);

}  // namespace warpdial::trace
