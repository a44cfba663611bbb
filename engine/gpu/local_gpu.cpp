#include "engine/gpu/local_gpu.h"

#include <cstring>

namespace warpdial {
namespace {

constexpr size_t kKeptModules = 64;

}  // namespace

LocalGpu::LocalGpu(Profile found, std::optional<uint64_t> memoryCapBytes, const std::string& support)
    : profile_(std::move(found)),
      context_(std::stoi(profile_.id)),
      workbench_(context_, profile_, support),
      pool_(memoryCapBytes.value_or(profile_.memoryBytes), profile_.l2Bytes) {
  profile_.freeBytes = pool_.availableBytes();
}

// The members release their handles next, perhaps on another thread than the one that made them.
LocalGpu::~LocalGpu() { context_.makeCurrentIfPossible(); }

CUmodule LocalGpu::moduleFor(const CompiledKernel& kernel) {
  for (const auto& [key, module] : modules_) {
    if (key == kernel.key) return module.get();
  }
  if (modules_.size() == kKeptModules) modules_.pop_front();
  cuda::Module module;
  WARPDIAL_CUDA(cuModuleLoadData, module.receive(), kernel.cubin.data());
  return modules_.emplace_back(kernel.key, std::move(module)).second.get();
}

double LocalGpu::probe(const Experiment& experiment, const CompiledKernel& kernel) {
  return Loaded(*this, experiment, kernel).launch(Pass::WarmUp).microseconds;
}

CheckedRun LocalGpu::measure(const Experiment& experiment, const CompiledKernel& kernel, const Reference& reference,
                             const MeasureOptions& options, const std::stop_token& stop) {
  Loaded loaded(*this, experiment, kernel);
  const size_t output = experiment.finalBuffer(reference.buffer);
  CheckedRun run = checkAndTime(
      experiment, reference, options, [&](Pass pass) { return loaded.launch(pass); },
      [&](uint64_t offset, std::span<std::byte> out) { loaded.read(output, offset, out); }, stop);
  if (run.time) run.timeline = loaded.timeline();
  return run;
}

LocalGpu::Loaded::Loaded(LocalGpu& gpu, const Experiment& experiment, const CompiledKernel& kernel)
    : gpu_(&gpu),
      experiment_(&experiment),
      cooperative_(kernel.syncsGrid),
      launch_(experiment.launch),
      warmCache_(experiment.warmCache) {
  const Binding binding = bindArguments(experiment, kernel);
  gpu.context_.makeCurrent();
  // A kept module's variables would still hold what an earlier launch gave them.
  const bool fresh = std::ranges::any_of(kernel.symbols, [&](const Symbol& symbol) {
    return !symbol.isConstant || experiment.findArgument(symbol.layout.name) == nullptr;
  });
  if (fresh) WARPDIAL_CUDA(cuModuleLoadData, ownModule_.receive(), kernel.cubin.data());
  CUmodule module = fresh ? ownModule_.get() : gpu.moduleFor(kernel);
  WARPDIAL_CUDA(cuModuleGetFunction, &function_, module, kernel.entryName.c_str());
  WARPDIAL_CUDA(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(launch_.sharedBytes));

  // A kept buffer may still hold the last right answer, so every buffer is filled afresh.
  addresses_ = gpu.pool_.acquire(experiment.buffers);
  for (size_t i = 0; i < addresses_.size(); ++i) {
    addresses_[i] += experiment.buffers[i].spareBytes();
    if (experiment.buffers[i].place == Place::Device) gpu.workbench_.fill(addresses_[i], experiment.buffers[i]);
  }
  if (!experiment.actions.empty()) pipeline_.emplace(experiment, addresses_);
  setVariables(module, kernel, binding);
  parameters_ = binding.parameterBlock([&](const Binding::Handle& handle) { return valueOf(handle); });
  for (const Parameter& parameter : kernel.parameters) {
    parameterPointers_.push_back(&parameters_[parameter.offset]);
    if (parameter.name == "chunk") chunkParameter_ = &parameters_[parameter.offset];
  }
  gpu.workbench_.finish();
}

uint64_t LocalGpu::Loaded::valueOf(const Binding::Handle& handle) {
  const CUdeviceptr address = addresses_[handle.buffer];
  if (!handle.texture) return address;
  return textures_
      .emplace_back(*handle.texture, experiment_->buffers[handle.buffer], address, gpu_->workbench_.stream())
      .handle();
}

void LocalGpu::Loaded::setVariables(CUmodule module, const CompiledKernel& kernel, const Binding& binding) {
  for (const Symbol& symbol : kernel.symbols) {
    CUdeviceptr address = 0;
    // ptxas drops a variable that nothing uses.
    if (cuda::driver().cuModuleGetGlobal_v2(&address, nullptr, module, symbol.ptxName.c_str()) != CUDA_SUCCESS)
      continue;
    const auto given = std::ranges::find(binding.symbols, symbol.ptxName, &Binding::Symbol::name);
    if (given != binding.symbols.end())
      gpu_->workbench_.copyIn(
          address, given->bytes(*experiment_, [&](const Binding::Handle& handle) { return valueOf(handle); }));
    if (symbol.isConstant) continue;
    auto& bytes = variables_.emplace_back(address, symbol.layout.bytes).second;
    WARPDIAL_CUDA(cuMemcpyDtoH_v2, bytes.data(), address, bytes.size());
  }
}

void LocalGpu::Loaded::restore() {
  for (size_t i = 0; i < addresses_.size(); ++i) {
    const Buffer& buffer = experiment_->buffers[i];
    if (buffer.place == Place::Device && !buffer.readOnly) gpu_->workbench_.fill(addresses_[i], buffer);
  }
  for (const auto& [address, bytes] : variables_) gpu_->workbench_.copyIn(address, bytes);
  gpu_->workbench_.finish();
}

void LocalGpu::Loaded::launchAlone() {
  enqueueKernel(gpu_->workbench_.stream());
  gpu_->workbench_.finish();
}

void LocalGpu::Loaded::enqueueKernel(CUstream stream) {
  const Dim3 grid = launch_.grid;
  const Dim3 block = launch_.block;
  if (cooperative_) {
    WARPDIAL_CUDA(cuLaunchCooperativeKernel, function_, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                  static_cast<unsigned>(launch_.sharedBytes), stream, parameterPointers_.data());
    return;
  }
  WARPDIAL_CUDA(cuLaunchKernel, function_, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                static_cast<unsigned>(launch_.sharedBytes), stream, parameterPointers_.data(), nullptr);
}

Sample LocalGpu::Loaded::launch(Pass pass, bool stamped) {
  Workbench& bench = gpu_->workbench_;
  if (!pipeline_)
    return bench.time(
        pass, [&] { enqueueKernel(bench.stream()); }, warmCache_);
  Pipeline& pipeline = *pipeline_;
  const auto launchChunk = [&](uint32_t chunk, CUstream stream) {
    if (chunkParameter_ != nullptr) std::memcpy(chunkParameter_, &chunk, sizeof chunk);
    enqueueKernel(stream);
  };
  // A copy that blocks the host would wait for a held stream, and the stream for the host.
  return bench.time(
      pipeline.blocksHost() ? Pass::WarmUp : pass, [&] { pipeline.enqueue(bench.stream(), launchChunk, stamped); },
      warmCache_);
}

std::vector<Span> LocalGpu::Loaded::timeline() {
  if (pipeline_) launch(Pass::Timed, true);
  return pipeline_ ? pipeline_->timeline() : std::vector<Span>();
}

void LocalGpu::Loaded::read(size_t buffer, uint64_t offset, std::span<std::byte> out) const {
  if (const std::byte* host = pipeline_ ? pipeline_->hostBytes(buffer) : nullptr) {
    std::copy_n(host + offset, out.size(), out.begin());
    return;
  }
  WARPDIAL_CUDA(cuMemcpyDtoH_v2, out.data(), addresses_[buffer] + offset, out.size());
}

}  // namespace warpdial
