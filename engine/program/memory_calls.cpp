#include "engine/program/memory_calls.h"

#include <cstring>

#include "engine/base/error.h"
#include "engine/estimate/estimate.h"
#include "engine/trace/unwritten_bytes.h"

namespace warpdial {
namespace {

using protocol::Box;
using protocol::MemoryKind;
__extension__ using Wide = unsigned __int128;

constexpr protocol::Allocation kNoAllocation{.status = protocol::Status::InvalidValue};

protocol::Outcome invalidValue() { return {.status = protocol::Status::InvalidValue}; }

uint64_t narrowed(Wide value) { return static_cast<uint64_t>(std::min<Wide>(value, UINT64_MAX)); }

uint64_t bytesIn(const Box& box) { return narrowed(Wide{narrowed(Wide{box.rowBytes} * box.rows)} * box.slices); }

/// From its first byte to its last.
uint64_t reachOf(const Box& box) {
  if (bytesIn(box) == 0) return 0;
  return narrowed(Wide{narrowed(Wide{box.slices - 1} * box.slicePitch)} + narrowed(Wide{box.rows - 1} * box.rowPitch) +
                  box.rowBytes);
}

/// Calls `visit` with each row's offsets in its allocation.
template <typename Visit>
void forEachRow(const Box& box, const Allocation& holder, Visit visit) {
  for (uint64_t slice = 0; slice < box.slices && box.rowBytes != 0; ++slice) {
    for (uint64_t row = 0; row < box.rows; ++row) {
      const uint64_t start = box.address - holder.address() + slice * box.slicePitch + row * box.rowPitch;
      visit(ByteRange{.start = start, .end = start + box.rowBytes});
    }
  }
}

/// The parts of `stretch` that nothing has written.
std::vector<ByteRange> unwrittenIn(const Buffer& buffer, ByteRange stretch) {
  std::vector<ByteRange> parts;
  for (auto range = std::ranges::upper_bound(buffer.unwritten, stretch.start, {}, &ByteRange::end);
       range != buffer.unwritten.end() && range->start < stretch.end; ++range)
    parts.push_back({.start = std::max(range->start, stretch.start), .end = std::min(range->end, stretch.end)});
  return parts;
}

}  // namespace

protocol::Allocation factsOf(const Allocation& allocation) {
  return {.address = allocation.address(), .bytes = allocation.bytes(), .kind = allocation.kind};
}

Allocation* MemoryCalls::holderOf(const Box& box) {
  Allocation* holder = allocations_.near(box.address);
  if (holder == nullptr || holder->buffer.freed) return nullptr;
  const uint64_t offset = box.address - holder->address();
  if (offset > holder->bytes() || reachOf(box) > holder->bytes() - offset || bytesIn(box) > holder->bytes())
    return nullptr;
  return holder;
}

std::string MemoryCalls::describe(const Allocation& allocation, uint32_t site) {
  const std::string size = counted(allocation.bytes(), "byte");
  if (allocation.buffer.place == Place::Variable)
    return fmt::format("the variable {} ({})", ptx::plainName(allocation.buffer.name), size);
  std::string text = "an allocation of " + size;
  if (const std::string line = log_.describeSite(allocation.site, site); !line.empty())
    text = fmt::format("the {} allocated on {}", size, line);
  if (allocation.hasName) text += fmt::format(" ('{}' in the last kernel)", allocation.buffer.name);
  return text;
}

protocol::Allocation MemoryCalls::answer(const protocol::Allocate& call) {
  Allocation* allocation = allocations_.allocate(call.bytes, call.kind, call.site);
  if (allocation == nullptr) {
    if (call.bytes <= request_.profile.freeBytes)
      log_.addNote(
          "The simulated GPU's memory is this machine's, so it has less than a real one. An allocation failed for want "
          "of it.");
    return {.status = protocol::Status::OutOfMemory};
  }
  // The host writes managed and pinned memory unseen.
  if (request_.checks && call.kind == MemoryKind::Device && !call.isWritten && call.bytes > 0)
    allocation->buffer.unwritten = {{.start = 0, .end = call.bytes}};
  return factsOf(*allocation);
}

protocol::Allocation MemoryCalls::answer(const protocol::Free& call) {
  Allocation* allocation = allocations_.near(call.address);
  std::string problem;
  if (allocation == nullptr) {
    problem = fmt::format(
        "It frees address {:#x}, which CUDA did not allocate. Memory from malloc or new needs free or delete.",
        call.address);
  } else if (allocation->buffer.freed) {
    problem = fmt::format("It frees {} a second time.", describe(*allocation, call.site));
    if (const std::string line = log_.describeSite(allocation->freedAt, call.site); !line.empty())
      problem += fmt::format(" The first was on {}.", line);
  } else if (allocation->isCudas) {
    problem = fmt::format("It frees {}, which the program did not allocate.", describe(*allocation, call.site));
  } else if (allocation->address() != call.address) {
    problem = fmt::format("It frees a pointer to byte {} of {}. Only the start can be freed.",
                          static_cast<int64_t>(call.address - allocation->address()), describe(*allocation, call.site));
  } else if (call.isPinned != (allocation->kind == MemoryKind::Pinned)) {
    problem = fmt::format("It frees {} with the wrong call: {} frees that.", describe(*allocation, call.site),
                          call.isPinned ? "cudaFree" : "cudaFreeHost");
  } else {
    const protocol::Allocation facts = factsOf(*allocation);
    allocations_.release(*allocation, call.site);
    return facts;
  }
  log_.addFinding(call.site, FindingKind::BadFree, problem);
  return kNoAllocation;
}

protocol::Allocation MemoryCalls::answer(const protocol::FindAllocation& call) {
  const Allocation* holder = holderOf({.address = call.address, .rowBytes = 1});
  if (holder == nullptr) return kNoAllocation;
  return factsOf(*holder);
}

bool MemoryCalls::checkBox(const Box& box, std::string_view verb, uint32_t site) {
  if (holderOf(box) != nullptr || bytesIn(box) == 0) return true;
  const Allocation* allocation = allocations_.near(box.address);
  if (allocation == nullptr) {
    std::string where = fmt::format("address {:#x}, which is in no allocation on the device", box.address);
    if (box.address == 0) where = "through a null pointer";
    log_.addFinding(site, FindingKind::BadCopy, fmt::format("It {} {}.", verb, where));
  } else if (allocation->buffer.freed) {
    std::string when = log_.describeSite(allocation->freedAt, site);
    if (!when.empty()) when.insert(0, " on ");
    log_.addFinding(site, FindingKind::UseAfterFree,
                    fmt::format("It {} {}, which the program freed{}.", verb, describe(*allocation, site), when));
  } else {
    const auto offset = static_cast<int64_t>(box.address - allocation->address());
    std::string start = "the start";
    if (offset != 0) start = fmt::format("byte {}", offset);
    log_.addFinding(site, FindingKind::BadCopy,
                    fmt::format("It {} {} from {} of {}, and so goes past {}. Nothing was moved.", verb,
                                counted(reachOf(box), "byte"), start, describe(*allocation, site),
                                offset < 0 ? "their start" : "their end"));
  }
  return false;
}

void MemoryCalls::checkWritten(const Box& box, uint32_t site) {
  const Allocation* holder = holderOf(box);
  if (holder == nullptr || holder->buffer.unwritten.empty()) return;
  // Gaps of a few bytes are a struct's padding.
  constexpr uint64_t kLeastGapBytes = 8;
  uint64_t bytes = 0;
  std::optional<ByteRange> first;
  forEachRow(box, *holder, [&](ByteRange row) {
    for (const ByteRange& part : unwrittenIn(holder->buffer, row)) {
      if (part.end - part.start < kLeastGapBytes && part != row && holder->buffer.unwritten.size() > 1) continue;
      bytes += part.end - part.start;
      if (!first) first = part;
    }
  });
  if (!first) return;
  const unsigned size = elementBytes(holder->buffer.rule.type);
  std::string which = fmt::format("bytes {} to {}", first->start, first->end - 1);
  if (holder->hasName && size > 1)
    which = fmt::format("{0}[{1}] to {0}[{2}]", holder->buffer.name, first->start / size, (first->end - 1) / size);
  if (bytes > first->end - first->start) which += " and others";
  log_.addFinding(site, FindingKind::Uninitialized,
                  fmt::format("It copies {} to the host that no copy, cudaMemset or kernel has written: {}, of {}.",
                              counted(bytes, "byte"), which, describe(*holder, site)));
}

bool MemoryCalls::isOnHost(const std::optional<Box>& box) {
  if (!box) return true;
  const Allocation* holder = allocations_.near(box->address);
  return holder != nullptr && holder->kind == MemoryKind::Pinned;
}

protocol::Outcome MemoryCalls::answer(const protocol::CheckCopy& call) {
  using Kind = TransferRecord::Kind;
  if (call.from && !checkBox(*call.from, "reads", call.site)) return invalidValue();
  if (call.to && !checkBox(*call.to, "writes", call.site)) return invalidValue();
  const bool toHost = isOnHost(call.to);
  const bool fromHost = !call.fills && isOnHost(call.from);
  if (call.from && toHost) checkWritten(*call.from, call.site);
  if (toHost && fromHost) return {};

  TransferRecord transfer{.kind = Kind::OnDevice,
                          .bytes = bytesIn(call.to.value_or(call.from.value_or(Box()))),
                          .stream = call.queued.stream,
                          .startMicroseconds = call.queued.startMicroseconds};
  if (toHost) transfer.kind = Kind::ToHost;
  if (fromHost) transfer.kind = Kind::ToDevice;
  if (call.fills) transfer.kind = Kind::Fill;
  const auto placeOf = [](bool onHost, const std::optional<Box>& box) {
    if (!onHost) return Place::Device;
    return box ? Place::Pinned : Place::Pageable;
  };
  // A fill moves half as much through the device's memory as a copy does.
  const uint64_t moved = call.fills ? transfer.bytes / 2 : transfer.bytes;
  if (const auto& rates = request_.profile.rates)
    transfer.microseconds = copyMicroseconds(*rates, placeOf(fromHost, call.from), placeOf(toHost, call.to), moved);
  log_.addTransfer(transfer);
  return {.microseconds = transfer.microseconds};
}

protocol::Outcome MemoryCalls::answer(const protocol::Write& call) {
  Allocation* holder = holderOf(call.to);
  if (holder == nullptr || call.bytes.size() != bytesIn(call.to)) return invalidValue();
  const char* next = call.bytes.data();
  forEachRow(call.to, *holder, [&](ByteRange row) {
    std::memcpy(holder->buffer.live + row.start, next, call.to.rowBytes);
    next += call.to.rowBytes;
    trace::removeRange(holder->buffer.unwritten, row);
  });
  return {};
}

protocol::Outcome MemoryCalls::answer(const protocol::Read& call) {
  const Allocation* holder = holderOf(call.from);
  if (holder == nullptr) return invalidValue();
  protocol::Outcome outcome;
  outcome.bytes.reserve(bytesIn(call.from));
  forEachRow(call.from, *holder, [&](ByteRange row) {
    outcome.bytes.append(reinterpret_cast<const char*>(holder->buffer.live + row.start), call.from.rowBytes);
  });
  return outcome;
}

/// What is copied on the device counts as written, whatever it was.
protocol::Outcome MemoryCalls::answer(const protocol::Copy& call) {
  protocol::Outcome read = answer(protocol::Read{.from = call.from});
  if (read.status != protocol::Status::Success) return read;
  return answer(protocol::Write{.to = call.to, .bytes = std::move(read.bytes)});
}

protocol::Outcome MemoryCalls::answer(const protocol::Fill& call) {
  Allocation* holder = holderOf(call.to);
  if (holder == nullptr || call.pattern.empty()) return invalidValue();
  const auto pattern = std::as_bytes(std::span(call.pattern));
  forEachRow(call.to, *holder, [&](ByteRange row) {
    const std::span bytes(holder->buffer.live + row.start, call.to.rowBytes);
    size_t filled = std::min(pattern.size(), bytes.size());
    std::memcpy(bytes.data(), pattern.data(), filled);
    for (; filled < bytes.size(); filled *= 2)
      std::memcpy(&bytes[filled], bytes.data(), std::min(filled, bytes.size() - filled));
    trace::removeRange(holder->buffer.unwritten, row);
  });
  return {};
}

protocol::Done MemoryCalls::answer(const protocol::ReportCrash& call) {
  constexpr uint64_t kNearNull = 1 << 20;
  std::string deed = fmt::format("touched address {:#x}, where it has no memory.", call.address);
  if (call.address < kNearNull) deed = "used a null pointer.";
  if (const Allocation* allocation = allocations_.near(call.address)) {
    const auto offset = static_cast<int64_t>(call.address - allocation->address());
    std::string why = "That is outside them.";
    if (allocation->kind == MemoryKind::Device)
      why = "Those are in the device's memory: copy them with cudaMemcpy, or allocate them with cudaMallocManaged.";
    if (allocation->buffer.freed) why = "The program had freed them.";
    deed = fmt::format("touched byte {} of {}. {}", offset, describe(*allocation, call.site), why);
  }
  log_.addFinding(call.site, FindingKind::Crash, "The program crashed when its host code " + deed);
  return {};
}

}  // namespace warpdial
