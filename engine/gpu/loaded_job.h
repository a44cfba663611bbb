// A job on a GPU: its modules loaded, its buffers filled, and its launches ready to be queued.
#pragma once

#include "engine/compile/binding.h"
#include "engine/gpu/pipeline.h"
#include "engine/gpu/texture.h"

namespace warpdial {

class LocalGpu;

/// A job that is loaded on a GPU. A GPU has one at a time, since the job's buffers come from the GPU's pool.
class LoadedJob {
 public:
  LoadedJob(LocalGpu& gpu, Job job);
  LoadedJob(const LoadedJob&) = delete;
  LoadedJob& operator=(const LoadedJob&) = delete;
  ~LoadedJob();

  /// Runs one step to its end, with nothing else on the GPU before or after it.
  void runStep(size_t step);
  /// Runs and times the shown launch, or all the steps if the experiment says so.
  Sample time(Pass pass);
  /// Runs the job once more, and returns when each step ran. Empty unless all the steps are timed.
  std::vector<Span> timeline();
  /// Puts back whatever the steps may have changed.
  void restore();
  /// Puts back only what would make the next run differ from the first: the buffers that start as zeros, such as sums
  /// and flags, and whatever one of several launches works on in place.
  void restoreForNextRun();

  CUdeviceptr address(size_t buffer) const { return addresses_[buffer]; }
  void read(size_t buffer, uint64_t offset, std::span<std::byte> out) const;

 private:
  struct ReadyLaunch {
    CUfunction function = nullptr;
    std::vector<std::byte> parameters;
    std::vector<void*> parameterPointers;  ///< Empty for a cubin, whose parameters' places are not known.
  };

  void loadModules(const std::map<size_t, Binding>& bindings);
  void placeBuffers();
  void fill(size_t buffer);
  void prepareLaunch(size_t step, const Binding& binding);
  void rememberVariables();
  std::optional<CUdeviceptr> addressOfVariable(size_t module, const std::string& name) const;
  uint64_t valueOf(const Pointer& pointer);
  std::vector<std::byte> withPointers(const ArgumentBytes& arguments);
  void enqueue(size_t step, CUstream stream);
  Sample timePipeline(Pass pass, bool stamped);

  LocalGpu* gpu_;
  Job job_;
  std::vector<cuda::Module> ownModules_;
  std::map<size_t, CUmodule> modules_;
  std::vector<CUdeviceptr> addresses_;  ///< A host buffer's is its place in this process.
  std::vector<std::vector<std::byte>> pageable_;
  std::vector<cuda::HostMemory> pinned_;
  std::map<size_t, std::byte*> onHost_;
  DeviceTextures textures_;
  std::map<const Pointer*, uint64_t> texturesInBuffers_;
  std::map<CUdeviceptr, std::vector<std::byte>> variables_;  ///< The `__device__` ones, as they start.
  std::map<size_t, ReadyLaunch> launches_;                   ///< By step.
  std::optional<Pipeline> pipeline_;
};

}  // namespace warpdial
