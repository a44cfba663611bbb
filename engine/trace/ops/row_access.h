// The commonest access of all: a whole warp, of which each half has elements that lie side by side, or one element.
// The halves are two rows of a 16×16 block, or follow each other. This sees to it with no Access.
#pragma once

#include "engine/trace/ops/prefetching.h"
#include "engine/trace/ops/whole_runs.h"

namespace warpdial::trace {

constexpr unsigned kRowLanes = kWarpSize / 2;

template <typename T, Space Which>
class Rows {
 public:
  Rows(const Op& op, Warp& warp)
      : op_(op),
        warp_(warp),
        base_(warp[op.in[0]]),
        first_((base_[0] + op.offset - warp.memory->rankBits(Which)) & kKept),
        second_((base_[kRowLanes] + op.offset - warp.memory->rankBits(Which)) & kKept) {}

  /// Whether the lanes of each row are that many bytes apart.
  template <uint64_t Step>
  bool riseBy() const {
    if (((base_[1] - base_[0]) & kKept) != Step || (first_ | second_) % sizeof(T) != 0) return false;
    uint64_t differs = 0;
#ifndef __clang__
#pragma GCC unroll 4
#endif
    for (unsigned lane = 0; lane < kRowLanes; ++lane) {
      const uint64_t rise = kLaneNumbers[lane] * Step;
      differs |= ((base_[lane] - rise) ^ base_[0]) | ((base_[kRowLanes + lane] - rise) ^ base_[kRowLanes]);
    }
    return (differs & kKept) == 0;
  }
  /// Whether the second row goes on from the first.
  bool areOne(uint64_t step) const { return second_ - first_ == kRowLanes * step; }

  /// Where that many elements from the start of the row are; null if there may be a fault.
  template <unsigned Elements>
  std::byte* locate(unsigned row, bool writes) {
    constexpr unsigned kBytes = Elements * sizeof(T);
    const uint64_t address = row == 0 ? first_ : second_;
    if (Which == Space::Shared && op_.bounds.excludes(address, kBytes)) return nullptr;
    std::byte* run = warp_.memory->locateRun(Which, address, kBytes, writes);
    if (Which == Space::Global && Elements > 1) {
      if (row == 0) stride_ = strideOf(op_, warp_, run);
      prefetchRun<kBytes>(run, stride_);
    }
    return run;
  }

 private:
  static constexpr uint64_t kKept = Which == Space::Global ? ~uint64_t{0} : 0xFFFF'FFFF;

  const Op& op_;
  const Warp& warp_;
  const Register& base_;
  uint64_t first_;
  uint64_t second_;
  uintptr_t stride_ = 0;
};

template <typename T, uint64_t Step, unsigned Lanes>
void loadRow(const std::byte* __restrict run, uint64_t* __restrict out) {
#ifndef __clang__
#pragma GCC unroll 4
#endif
  for (unsigned lane = 0; lane < Lanes; ++lane) out[lane] = toBits(valueAt<T>(run + lane * Step));
}

/// False if there may be a fault. The result must not be the address's register.
template <uint64_t Step, typename T, Space Which>
bool loadRows(Rows<T, Which>& rows, Register& out) {
  if (rows.areOne(Step)) {
    const std::byte* run = rows.template locate < Step == 0 ? 1 : kWarpSize > (0, false);
    if (run == nullptr) return false;

    loadRow<T, Step, kWarpSize>(run, out.data());
    return true;
  }
#pragma GCC unroll 2
  for (unsigned row = 0; row < 2; ++row) {
    const std::byte* run = rows.template locate < Step == 0 ? 1 : kRowLanes > (row, false);
    if (run == nullptr) return false;
    loadRow<T, Step, kRowLanes>(run, &out[row * kRowLanes]);
  }
  return true;
}

}  // namespace warpdial::trace
