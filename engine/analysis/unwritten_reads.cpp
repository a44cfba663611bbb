#include "engine/analysis/unwritten_reads.h"

#include <fmt/core.h>
#include "engine/trace/async_events.h"

namespace warpdial {

UnwrittenReads::UnwrittenReads(const trace::DeviceMemory& memory) : memory_(&memory) {
  for (size_t i = 0; i < memory.globalCount(); ++i) isNeeded_ |= memory.unwritten(i) != nullptr;
}

/// A load that has any written byte is no finding, since a struct's padding is read with its members.
void UnwrittenReads::touchLane(const Site& site, const Read& read) {
  const uint64_t region = memory_->map().around(read.address);
  if (region >= memory_->globalCount() || memory_->unwritten(region) == nullptr) return;
  trace::UnwrittenBytes& unwritten = *memory_->unwritten(region);
  const uint64_t start = read.address - memory_->map().baseOf(region);
  const uint64_t size = memory_->global(region).buffer().bytes();
  if (start >= size) return;
  const ByteRange bytes{.start = start, .end = std::min(size, start + site.bytes)};
  if (site.operation != Operation::Store && unwritten.isAllUnwritten(bytes)) {
    Reads& reads = found_.try_emplace(static_cast<int>(region), Reads{.lowest = read}).first->second;
    reads.lowest = std::min(reads.lowest, read);
    reads.highestAddress = std::max(reads.highestAddress, read.address + site.bytes - 1);
    reads.lines.insert(read.line);
  }
  if (site.operation != Operation::Load) unwritten.noteWrite(bytes);
}

void UnwrittenReads::touch(const Site& site, const Request& request, uint64_t block) {
  if (site.space != Space::Global) return;
  if (request.step == site.bytes && request.lanes == kAllLanes) {
    touchRun(site, {.warp = request.warp, .first = request.addresses[0]}, block);
    return;
  }
  forEachLane(request.lanes, [&](unsigned lane) {
    touchLane(site, {.address = request.addresses[lane],
                     .block = block,
                     .thread = request.warp * kWarpSize + lane,
                     .line = site.line,
                     .operation = site.operation});
  });
}

void UnwrittenReads::touchRun(const Site& site, const WarpRun& run, uint64_t block) {
  trace::UnwrittenBytes* unwritten = memory_->unwritten(site.region);
  if (unwritten == nullptr) return;
  const uint64_t start = run.first - memory_->map().baseOf(site.region);
  const ByteRange bytes{.start = start, .end = start + uint64_t{kWarpSize} * site.bytes};
  if (site.operation == Operation::Store) {
    unwritten->noteWrite(bytes);
  } else if (!unwritten->isAllWritten(bytes)) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      touchLane(site, {.address = run.first + uint64_t{lane} * site.bytes,
                       .block = block,
                       .thread = run.warp * kWarpSize + lane,
                       .line = site.line,
                       .operation = site.operation});
  }
}

void UnwrittenReads::touchInBulk(const BulkCopy& copy, uint64_t block) {
  Operation operation = Operation::Load;
  if (copy.direction == BulkCopy::Direction::SharedToGlobal)
    operation = copy.reduces ? Operation::Atomic : Operation::Store;
  for (const ByteRange range : copy.global) {
    touchLane({.operation = operation, .bytes = static_cast<unsigned>(range.end - range.start)},
              {.address = range.start,
               .block = block,
               .thread = copy.issuer.warp * kWarpSize + firstLane(copy.issuer.lanes),
               .line = copy.issuer.line,
               .operation = operation});
  }
}

void UnwrittenReads::absorb(const UnwrittenReads& other) {
  for (const auto& [region, theirs] : other.found_) {
    Reads& reads = found_.try_emplace(region, theirs).first->second;
    reads.lowest = std::min(reads.lowest, theirs.lowest);
    reads.highestAddress = std::max(reads.highestAddress, theirs.highestAddress);
    reads.lines.insert(theirs.lines.begin(), theirs.lines.end());
  }
}

std::vector<Finding> UnwrittenReads::describe(const FindingContext& context) const {
  std::vector<Finding> findings;
  findings.reserve(found_.size());
  for (const auto& [region, reads] : found_) {
    const Read& read = reads.lowest;
    const NamedArray array = context.names.ofRegion(region);
    const std::string first = array.at(read.address);
    std::string message = fmt::format("Thread {} {} {}, which no copy, cudaMemset or kernel has written.",
                                      context.who(read.thread, read.block), verbOf(read.operation), first);
    if (const std::string last = array.at(reads.highestAddress); last != first)
      message += fmt::format(" Such reads reach from {} to {}.", first, last);
    message += " cudaMalloc does not clear memory.";
    findings.push_back({.kind = FindingKind::Uninitialized,
                        .line = read.line,
                        .message = message,
                        .threads = {read.thread},
                        .block = read.block,
                        .region = region,
                        .space = Space::Global,
                        .moreLines = {reads.lines.begin(), reads.lines.end()},
                        .examples = {{.block = read.block,
                                      .thread = read.thread,
                                      .line = read.line,
                                      .operation = read.operation,
                                      .offset = context.offsetIn(region, read.address)}}});
  }
  return findings;
}

}  // namespace warpdial
