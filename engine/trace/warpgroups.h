// Where the warps of a block wait for each other without a barrier of the program's: the four of a warpgroup at
// `wgmma.wait_group`, and any for the registers that `setmaxnreg.inc` asks for. Each such wait is a Flow::Barrier.
#pragma once

#include "engine/trace/warp_runner.h"

namespace warpdial::trace {

/// The `count` of a Barrier at which a warp waits until the rest of its warpgroup has issued as many wgmma as it has.
/// One thread often releases a stage for all four warps, as soon as its own wait has ended.
constexpr uint8_t kAwaitsProducts = 16;
/// The `count` of a Barrier at which a warp waits until it can have `in[0]` registers for each thread.
constexpr uint8_t kAwaitsRegisters = 17;

inline bool isWarpgroupWait(const Op& barrier) { return barrier.count >= kAwaitsProducts; }

/// Counts a wgmma, and reports it if its warpgroup lacks threads.
void noteWarpgroupProduct(const Op& op, Warp& warp, LaneMask lanes);

/// `setmaxnreg`, for `in[0]` registers. The `variant` is 1 for `inc`, which waits at a Barrier after this.
void runResizeRegisters(const Op& op, Warp& warp, LaneMask lanes);

/// Lets a warp that is at such a wait go on, if it may.
bool passWarpgroupWait(WarpRunner& runner, std::span<WarpRunner> warps);

/// For a block in which nothing else can happen: the fault of a warp that waits for registers, if there is one.
std::optional<Fault> findRegisterShortage(std::span<WarpRunner> warps);

/// For such a block too. Reports the warps that are at these waits, and lets them go on. False if there are none.
bool breakWarpgroupWaits(std::span<WarpRunner> warps);

}  // namespace warpdial::trace
