// A GPU of this machine, driven from the calling thread.
#pragma once

#include <deque>

#include "engine/compile/binding.h"
#include "engine/experiment/outputs.h"
#include "engine/gpu/buffer_pool.h"
#include "engine/gpu/gpu.h"
#include "engine/gpu/pipeline.h"
#include "engine/gpu/texture.h"
#include "engine/gpu/workbench.h"

namespace warpdial {

class LocalGpu : public Gpu {
 public:
  /// `found` comes from surveyDriver. `memoryCapBytes` makes the GPU seem to have no more free memory than that.
  LocalGpu(Profile found, std::optional<uint64_t> memoryCapBytes, const std::string& support);
  ~LocalGpu() override;

  const Profile& profile() const override { return profile_; }
  double probe(const Experiment& experiment, const CompiledKernel& kernel) override;
  CheckedRun measure(const Experiment& experiment, const CompiledKernel& kernel, const Reference& reference,
                     const MeasureOptions& options, const std::stop_token& stop) override;

  OwnRun measureOwn(Job job, const Job* baseline, const MeasureOptions& options, const Leash& leash) override;
  std::vector<std::string> readBack(Job job, const Leash& leash) override;
  Counters count(Job job, const Leash& leash) override;

  Workbench& workbench() { return workbench_; }
  uint64_t keptBytes() const { return pool_.keptBytes() + profile_.l2Bytes; }

  /// An experiment on the GPU, with its inputs filled and its outputs poisoned. There is one at a time.
  class Loaded {
   public:
    Loaded(LocalGpu& gpu, const Experiment& experiment, const CompiledKernel& kernel);
    Loaded(const Loaded&) = delete;
    Loaded& operator=(const Loaded&) = delete;
    ~Loaded() { gpu_->pool_.trim(); }

    Sample launch(Pass pass, bool stamped = false);

    /// With nothing else on the GPU before or after it.
    void launchAlone();
    /// Puts back whatever a launch may have changed.
    void restore();
    /// Of one more run. Empty for a plain launch.
    std::vector<Span> timeline();
    CUdeviceptr address(size_t buffer) const { return addresses_[buffer]; }
    void read(size_t buffer, uint64_t offset, std::span<std::byte> out) const;

   private:
    void enqueueKernel(CUstream stream);

    uint64_t valueOf(const Binding::Handle& handle);
    void setVariables(CUmodule module, const CompiledKernel& kernel, const Binding& binding);

    LocalGpu* gpu_;
    const Experiment* experiment_;
    cuda::Module ownModule_;
    std::vector<std::pair<CUdeviceptr, std::vector<std::byte>>> variables_;  ///< As they start.
    bool cooperative_;
    Launch launch_;
    bool warmCache_;
    CUfunction function_ = nullptr;
    std::vector<CUdeviceptr> addresses_;
    std::vector<DeviceTexture> textures_;
    std::vector<std::byte> parameters_;
    std::vector<void*> parameterPointers_;
    std::byte* chunkParameter_ = nullptr;
    std::optional<Pipeline> pipeline_;
  };

 private:
  CUmodule moduleFor(const CompiledKernel& kernel);

  Profile profile_;
  cuda::Context context_;
  Workbench workbench_;
  BufferPool pool_;
  std::deque<std::pair<std::string, cuda::Module>> modules_;
  std::string baselineIdentity_;
  std::vector<Output> baseline_;
};

}  // namespace warpdial
