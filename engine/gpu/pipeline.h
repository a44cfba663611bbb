// Runs an experiment's copies and launches on several streams, as one piece of work on another.
#pragma once

#include <functional>
#include <vector>

#include "engine/gpu/driver.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

class Pipeline {
 public:
  using LaunchChunk = std::function<void(uint32_t chunk, CUstream stream)>;

  /// Makes the host's buffers, and puts their addresses into `addresses`, which has those of the device's.
  Pipeline(const Experiment& experiment, std::vector<CUdeviceptr>& addresses);

  /// A copy from or to pageable memory, or within the host, does not return until it is done.
  bool blocksHost() const { return blocksHost_; }
  const std::byte* hostBytes(size_t buffer) const { return host_[buffer]; }

  /// With `stamped`, an event stands before and after each action, for `timeline`.
  void enqueue(CUstream main, const LaunchChunk& launch, bool stamped);
  std::vector<Span> timeline() const;

 private:
  const Experiment* experiment_;
  const std::vector<CUdeviceptr>* addresses_;
  bool blocksHost_ = false;
  std::vector<std::byte*> host_;
  std::vector<std::vector<std::byte>> pageable_;
  std::vector<cuda::HostMemory> pinned_;
  std::vector<cuda::Stream> streams_;
  cuda::Event fork_;
  cuda::Event join_;
  std::vector<cuda::Event> stamps_;
};

}  // namespace warpdial
