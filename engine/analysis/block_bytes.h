// Traces single blocks of a launch, and tells which bytes of each buffer they read and write.
#pragma once

#include <map>

#include "engine/analysis/byte_set.h"
#include "engine/trace/tracer.h"

namespace warpdial {

/// The reads of one buffer, or its writes. An atomic is both.
struct BufferWay {
  int region = kNoRegion;
  bool isWritten = false;

  auto operator<=>(const BufferWay&) const = default;
};

struct BlockBytes {
  std::map<BufferWay, ByteSet> sets{};
  bool hasEnded = false;
  uint64_t work = 0;  ///< Warp instructions, and look-ups in the sets.

  const ByteSet& of(BufferWay way) const;
};

class BlockBytesTracer : private TraceObserver {
 public:
  /// `memory` holds the input of that step of the job.
  BlockBytesTracer(trace::DeviceMemory& memory, Job job, size_t step, std::stop_token stop);

  /// Stops once the block has done about that much work.
  BlockBytes run(Dim3 block, uint64_t budget);

  /// The blocks of a cluster run together, and count as one here.
  Dim3 grid() const;
  /// A buffer of a guessed size grows as far as the traced blocks reach.
  uint64_t bytesOfBuffer(int region) const;

 private:
  void beginBlock(uint64_t /*block*/) override {}
  void onRequest(const Site& site, const Request& request) override;
  void onBulkCopy(const BulkCopy& copy) override;
  bool wantsTileValues() const override { return wantsTileValues_; }
  void onFault(const Fault& /*fault*/) override {}

  BlockBytes bytes_;
  uint64_t budget_ = 0;
  bool wantsTileValues_;  ///< The tiles of a wgmma take long to compute, and are not used as indices.
  std::stop_token stop_;
  Tracer tracer_;
  trace::Block block_;
};

}  // namespace warpdial
