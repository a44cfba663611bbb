#include "engine/program/runtime/copy_checks.h"

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/host_arrays.h"
#include "engine/program/runtime/registered.h"

namespace warpdial::runtime {
namespace {

/// By cudaMemcpyKind, in which bit 0 says that the destination is on the device, and bit 1 that the source is.
constexpr std::array kDirectionNames{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                     "cudaMemcpyDeviceToDevice"};

/// Managed and pinned memory may be called either the host's or the device's.
enum class Reach : uint8_t { Host, Device, Both };

Reach reachOf(uint64_t address) {
  if (!isProgramAddress(address)) return registrationAt(address) == nullptr ? Reach::Host : Reach::Both;
  const Allocation* allocation = allocationAt(address);
  // The GPU itself explains an address that is in no live allocation.
  return allocation != nullptr && allocation->kind == protocol::MemoryKind::Device ? Reach::Device : Reach::Both;
}

[[noreturn]] void refuseCopy(std::string message) {
  report("bad-copy", std::move(message));
  throw Failure{};
}

}  // namespace

uint64_t spanOf(const protocol::Box& box) {
  return (box.slices - 1) * box.slicePitch + (box.rows - 1) * box.rowPitch + box.rowBytes;
}

void checkDirection(const CopyWork& copy) {
  if (copy.to.address == 0) refuseCopy(fmt::format("{} copies to a null pointer.", currentCall()));
  if (copy.from.address == 0) refuseCopy(fmt::format("{} copies from a null pointer.", currentCall()));
  if (copy.direction == cudaMemcpyDefault) return;

  const Reach to = reachOf(copy.to.address);
  const Reach from = reachOf(copy.from.address);
  const bool saysToDevice = (copy.direction & 1) != 0;
  const bool saysFromDevice = (copy.direction & 2) != 0;
  const bool isToDevice = to == Reach::Both ? saysToDevice : to == Reach::Device;
  const bool isFromDevice = from == Reach::Both ? saysFromDevice : from == Reach::Device;
  if (isToDevice == saysToDevice && isFromDevice == saysFromDevice) return;

  const auto nameOf = [](bool isDevice) { return isDevice ? "device" : "host"; };
  std::string message =
      fmt::format("{} is told {}, but its destination is {} memory and its source is {} memory. That direction is {}.",
                  currentCall(), kDirectionNames.at(copy.direction), nameOf(isToDevice), nameOf(isFromDevice),
                  kDirectionNames.at(static_cast<size_t>(isToDevice) + 2 * static_cast<size_t>(isFromDevice)));
  if (isToDevice == saysFromDevice && isFromDevice == saysToDevice)
    message += " If the direction is right, the pointers are swapped: the destination comes first.";
  // CUDA copies all the same, unless it is told that pageable memory is the device's.
  if ((saysToDevice && !isToDevice) || (saysFromDevice && !isFromDevice)) refuseCopy(std::move(message));
  report("bad-copy", std::move(message));
}

uint64_t checkHostArray(const protocol::Box& box, bool isWritten) {
  const uint64_t bytes = spanOf(box);
  const auto copies = [&](const std::string& what) {
    return fmt::format("{} {} {} bytes {} {}.", currentCall(), isWritten ? "writes" : "reads", bytes,
                       isWritten ? "to" : "from", what);
  };
  const uint64_t known = std::min(bytes, hostArrayBytes(box.address).value_or(bytes));
  const bool leavesFrame = stackFrameBytes(box.address).value_or(bytes) < bytes;
  if (known < bytes) report("bad-copy", copies(fmt::format("a host array of only {} bytes", known)));
  if (leavesFrame) report("bad-copy", copies("a local variable that is shorter than that"));
  if (isMapped(box.address, bytes)) return known;
  if (known < bytes || leavesFrame) throw Failure{};
  if (isMapped(box.address, 1)) refuseCopy(copies("a host array that is shorter than that"));
  refuseCopy(copies(fmt::format("the host address {:#x}, where there is no memory", box.address)));
}

}  // namespace warpdial::runtime
