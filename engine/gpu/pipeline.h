// Runs an experiment's copies and launches on several streams, as one piece of work on another.
#pragma once

#include <functional>
#include <vector>

#include "engine/gpu/driver.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

class Pipeline {
 public:
  using EnqueueStep = std::function<void(size_t step, CUstream stream)>;

  explicit Pipeline(const Experiment& experiment);

  /// A copy from or to pageable memory, or within the host, does not return until it is done.
  bool blocksHost() const { return blocksHost_; }

  /// With `stamped`, an event stands before and after each step, for `timeline`.
  void enqueue(CUstream main, const EnqueueStep& enqueueStep, bool stamped);
  std::vector<Span> timeline() const;

 private:
  struct Queued {
    size_t step = 0;
    Span::Kind kind = Span::Kind::Kernel;
    unsigned stream = 0;
  };

  std::vector<Queued> queued_;
  bool blocksHost_ = false;
  std::vector<cuda::Stream> streams_;  ///< None where the steps are queued on the main stream itself.
  cuda::Event fork_;
  cuda::Event join_;
  std::vector<cuda::Event> stamps_;
};

}  // namespace warpdial
