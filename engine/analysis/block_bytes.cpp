#include "engine/analysis/block_bytes.h"

#include "engine/analysis/costs.h"
#include "engine/trace/async_events.h"

namespace warpdial {
namespace {

/// The tracer counts only instructions, and one scattered request costs as much as many of those.
class TooManyLookUps : public std::exception {};

}  // namespace

const ByteSet& BlockBytes::of(BufferWay way) const {
  static const ByteSet kNone;
  const auto found = sets.find(way);
  return found == sets.end() ? kNone : found->second;
}

BlockBytesTracer::BlockBytesTracer(trace::DeviceMemory& memory, Job job, size_t step, std::stop_token stop)
    : wantsTileValues_(job.kernels[step]->ptx.find("wgmma.") == std::string::npos),
      stop_(std::move(stop)),
      tracer_(memory, job, step, *this),
      block_(tracer_.makeBlock()) {}

Dim3 BlockBytesTracer::grid() const {
  Dim3 clusters = tracer_.launch().grid;
  for (unsigned axis = 0; axis < 3; ++axis) clusters[axis] /= tracer_.launch().cluster[axis];
  return clusters;
}

BlockBytes BlockBytesTracer::run(Dim3 block, uint64_t budget) {
  for (unsigned axis = 0; axis < 3; ++axis) block[axis] *= tracer_.launch().cluster[axis];
  budget_ = budget;
  try {
    tracer_.start(block_, tracer_.launch().grid.index(block));
    const trace::BlockTurn turn = tracer_.run(block_, budget, Tracer::OnWait::KeepSpinning, stop_);
    bytes_.hasEnded = turn.status == trace::BlockStatus::Finished;
    bytes_.work += turn.instructions;
  } catch (const TooManyLookUps&) {
    bytes_.hasEnded = false;
  }
  return std::exchange(bytes_, {});
}

uint64_t BlockBytesTracer::bytesOfBuffer(int region) const {
  const Region& buffer = tracer_.regions()[region];
  return buffer.bytes + buffer.leadBytes;
}

void BlockBytesTracer::onRequest(const Site& site, const Request& request) {
  if (site.region == kNoRegion || (!costsSectors(site.space) && site.space != Space::Image)) return;
  for (const bool isWritten : {false, true}) {
    if (site.operation == (isWritten ? Operation::Load : Operation::Store)) continue;
    bytes_.work += bytes_.sets[{.region = site.region, .isWritten = isWritten}].add(request, site.bytes);
  }
  if (bytes_.work > budget_) throw TooManyLookUps();
}

void BlockBytesTracer::onBulkCopy(const BulkCopy& copy) {
  // Its look-ups are of neighbouring bytes, and cheap.
  constexpr unsigned kLookUpsOfWork = 8;
  if (copy.repeats || copy.globalRegion == kNoRegion) return;
  const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
  unsigned lookUps = 0;
  for (const bool isWritten : {false, true}) {
    if (isWritten != stores && !copy.reduces) continue;
    ByteSet& set = bytes_.sets[{.region = copy.globalRegion, .isWritten = isWritten}];
    for (const ByteRange& range : copy.global) lookUps += set.add(range);
  }
  bytes_.work += lookUps / kLookUpsOfWork;
  if (bytes_.work > budget_) throw TooManyLookUps();
}

}  // namespace warpdial
