#include "engine/program/runtime/registered.h"

#include <cstring>

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/host_arrays.h"

namespace warpdial::runtime {
namespace {

using Registrations = std::vector<Registration>;

/// A mirror is aligned as the program's memory is, up to this.
constexpr uint64_t kMirrorAlignment = 256;

}  // namespace

void registerMemory(uint64_t address, uint64_t bytes, unsigned flags) {
  require(bytes != 0 && !isProgramAddress(address) && isMapped(address, bytes),
          "the range is not memory that the program itself has allocated");
  auto& all = lasting<Registrations>();
  const auto overlaps = [&](const auto& one) { return address < one.host + one.bytes && one.host < address + bytes; };
  if (std::ranges::any_of(all, overlaps))
    refuse(cudaErrorHostMemoryAlreadyRegistered, "a part of the range is registered already");
  const uint64_t lead = address % kMirrorAlignment;
  const uint64_t mirror = addressOf(allocate(lead + bytes, protocol::MemoryKind::Pinned)) + lead;
  all.push_back({.host = address, .bytes = bytes, .mirror = mirror, .flags = flags});
}

void unregisterMemory(uint64_t address) {
  auto& all = lasting<Registrations>();
  const auto found = std::ranges::find(all, address, &Registration::host);
  if (found == all.end()) refuse(cudaErrorHostMemoryNotRegistered, "no registered range starts at that address");
  release(pointerTo(found->mirror - address % kMirrorAlignment), true);
  all.erase(found);
}

void forgetRegistrations() { lasting<Registrations>().clear(); }

Registration* registrationAt(uint64_t address) {
  for (Registration& one : lasting<Registrations>())
    if (address - one.host < one.bytes || address - one.mirror < one.bytes) return &one;
  return nullptr;
}

uint64_t exposeToKernels(uint64_t address) {
  Registration* registration = registrationAt(address);
  if (registration == nullptr) return address;
  registration->isExposed = true;
  return unmirrored(address) - registration->host + registration->mirror;
}

uint64_t unmirrored(uint64_t address) {
  const Registration* registration = registrationAt(address);
  if (registration == nullptr || !isProgramAddress(address)) return address;
  return address - registration->mirror + registration->host;
}

// A program may free a range and leave it registered, so both of these look before they touch it.
void fillMirrors() {
  for (const Registration& one : lasting<Registrations>())
    if (one.isExposed && isMapped(one.host, one.bytes))
      std::memcpy(pointerTo(one.mirror), pointerTo(one.host), one.bytes);
}

void readMirrorsBack() {
  for (const Registration& one : lasting<Registrations>()) {
    // Memory that no kernel changed may be read-only.
    if (one.isExposed && isMapped(one.host, one.bytes) &&
        std::memcmp(pointerTo(one.host), pointerTo(one.mirror), one.bytes) != 0)
      std::memcpy(pointerTo(one.host), pointerTo(one.mirror), one.bytes);
  }
}

}  // namespace warpdial::runtime
