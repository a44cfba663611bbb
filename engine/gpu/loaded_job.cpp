#include "engine/gpu/loaded_job.h"

#include "engine/analysis/timed_launches.h"
#include "engine/gpu/cupti.h"
#include "engine/gpu/local_gpu.h"
#include "engine/gpu/tensor_maps.h"

namespace warpdial {
namespace {

void launchInClusters(CUfunction function, const Launch& launch, bool isCooperative, CUstream stream, void** parameters,
                      void** extra) {
  std::array<CUlaunchAttribute, 2> attributes{};
  attributes[0].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attributes[0].value.clusterDim = {.x = launch.cluster.x, .y = launch.cluster.y, .z = launch.cluster.z};
  attributes[1].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  attributes[1].value.cooperative = 1;
  const CUlaunchConfig config{.gridDimX = launch.grid.x,
                              .gridDimY = launch.grid.y,
                              .gridDimZ = launch.grid.z,
                              .blockDimX = launch.block.x,
                              .blockDimY = launch.block.y,
                              .blockDimZ = launch.block.z,
                              .sharedMemBytes = static_cast<unsigned>(launch.sharedBytes),
                              .hStream = stream,
                              .attrs = attributes.data(),
                              .numAttrs = isCooperative ? 2U : 1U};
  WARPDIAL_CUDA(cuLaunchKernelEx, &config, function, parameters, extra);
}

}  // namespace

LoadedJob::LoadedJob(LocalGpu& gpu, Job job) : gpu_(&gpu), job_(job) {
  const Experiment& experiment = job.experiment;
  std::map<size_t, Binding> bindings;
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    if (const auto* launch = std::get_if<LaunchStep>(&experiment.steps[i]))
      bindings[i] = bindLaunch(experiment, *launch, *job.kernels[i]);
  }
  gpu.context().makeCurrent();
  loadModules(bindings);
  placeBuffers();
  // A kept buffer may still hold the last right answer, so every buffer is filled afresh. A texture copies its buffer,
  // so those that may hold a texture come last.
  for (const bool holdsPointers : {false, true}) {
    for (size_t i = 0; i < experiment.buffers.size(); ++i) {
      if (experiment.buffers[i].pointers.empty() != holdsPointers) fill(i);
    }
  }
  for (const auto& [step, binding] : bindings) prepareLaunch(step, binding);
  rememberVariables();
  if (experiment.timesAllSteps) pipeline_.emplace(experiment);
  gpu.timedStream().finish();
}

LoadedJob::~LoadedJob() {
  gpu_->pool().trim();
  if (!ownModules_.empty()) noteModuleUnloaded();
}

void LoadedJob::loadModules(const std::map<size_t, Binding>& bindings) {
  for (const auto& [step, binding] : bindings) {
    const size_t module = std::get<LaunchStep>(job_.experiment.steps[step]).module;
    if (modules_.contains(module)) continue;
    const CompiledKernel& kernel = *job_.kernels[step];
    // A kept module's variables would still hold what an earlier job gave them, unless this one sets them all.
    const bool setsAllVariables =
        std::ranges::all_of(kernel.symbols, &Symbol::isConstant) && binding.variables.size() == kernel.symbols.size();
    if (setsAllVariables && job_.experiment.modules.size() == 1 &&
        job_.experiment.modules[0].language != Language::Cubin) {
      modules_[module] = gpu_->keptModule(kernel);
      continue;
    }
    WARPDIAL_CUDA(cuModuleLoadData, ownModules_.emplace_back().receive(), kernel.cubin.data());
    modules_[module] = ownModules_.back().get();
  }
}

/// Absent if the module has no such variable: ptxas drops one that nothing uses.
std::optional<CUdeviceptr> LoadedJob::addressOfVariable(size_t module, const std::string& name) const {
  CUdeviceptr address = 0;
  if (cuda::driver().cuModuleGetGlobal_v2(&address, nullptr, modules_.at(module), name.c_str()) != CUDA_SUCCESS)
    return std::nullopt;
  return address;
}

void LoadedJob::placeBuffers() {
  const std::vector<Buffer>& buffers = job_.experiment.buffers;
  addresses_ = gpu_->pool().acquire(buffers);
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Buffer& buffer = buffers[i];
    switch (buffer.place) {
      case Place::Device: addresses_[i] += buffer.spareBytes(); break;
      case Place::Pageable: onHost_[i] = pageable_.emplace_back(buffer.bytes()).data(); break;
      case Place::Pinned:
        WARPDIAL_CUDA(cuMemHostAlloc, pinned_.emplace_back().receive(), buffer.bytes(), 0);
        onHost_[i] = static_cast<std::byte*>(pinned_.back().get());
        break;
      case Place::Variable: {
        size_t bytes = 0;
        const CUresult found = cuda::driver().cuModuleGetGlobal_v2(&addresses_[i], &bytes, modules_.at(buffer.module),
                                                                   buffer.name.c_str());
        if (found != CUDA_SUCCESS || bytes != buffer.bytes())
          fail("the compiled module has no variable '{}' of {}", buffer.name, counted(buffer.bytes(), "byte"));
      }
    }
  }
  for (const auto& [buffer, bytes] : onHost_) addresses_[buffer] = reinterpret_cast<CUdeviceptr>(bytes);
}

void LoadedJob::fill(size_t buffer) {
  const Buffer& described = job_.experiment.buffers[buffer];
  if (described.place == Place::Device && described.pointers.empty()) {
    gpu_->timedStream().fill(addresses_[buffer], described);
    textures_.copyToSurfaces(buffer, gpu_->timedStream().stream());
    return;
  }
  std::vector<std::byte> staged;
  std::span<std::byte> bytes;
  if (isOnHost(described.place)) {
    bytes = std::span(onHost_.at(buffer), described.bytes());
  } else {
    staged.resize(described.bytes());
    bytes = staged;
  }
  described.initialBytes(0, bytes);
  fillPointers(bytes, described.pointers, [this](const Pointer& pointer) {
    if (!pointer.texture) return valueOf(pointer);
    // The buffer is filled again before each sample, and must not make a new texture each time.
    const auto [known, added] = texturesInBuffers_.try_emplace(&pointer);
    if (added) known->second = valueOf(pointer);
    return known->second;
  });
  // A ladder's maps are there for some of its rungs, and a GPU before Hopper can make none.
  if (gpu_->profile().architecture >= kFirstWithTensorMaps) remakeTensorMaps(bytes);
  gpu_->timedStream().copyIn(addresses_[buffer], staged);
}

uint64_t LoadedJob::valueOf(const Pointer& pointer) {
  const CUdeviceptr address = addresses_[pointer.target.buffer];
  if (!pointer.texture) return address + pointer.target.offset;
  const Buffer& buffer = job_.experiment.buffers[pointer.target.buffer];
  return textures_.add(*pointer.texture, buffer, address, gpu_->timedStream().stream());
}

std::vector<std::byte> LoadedJob::withPointers(const ArgumentBytes& arguments) {
  std::vector<std::byte> bytes = arguments.bytes;
  fillPointers(bytes, arguments.pointers, [this](const Pointer& pointer) { return valueOf(pointer); });
  if (gpu_->profile().architecture >= kFirstWithTensorMaps) remakeTensorMaps(bytes);
  return bytes;
}

void LoadedJob::prepareLaunch(size_t step, const Binding& binding) {
  const auto& launch = std::get<LaunchStep>(job_.experiment.steps[step]);
  const CompiledKernel& kernel = *job_.kernels[step];
  ReadyLaunch& ready = launches_[step];
  WARPDIAL_CUDA(cuModuleGetFunction, &ready.function, modules_.at(launch.module), kernel.entryName.c_str());
  uint64_t sharedBytes = 0;
  for (const auto& [index, other] : launches_) {
    if (other.function == ready.function)
      sharedBytes = std::max(sharedBytes, std::get<LaunchStep>(job_.experiment.steps[index]).launch.sharedBytes);
  }
  WARPDIAL_CUDA(cuFuncSetAttribute, ready.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(sharedBytes));
  constexpr uint64_t kLargestPortableCluster = 8;
  if (launch.launch.cluster.count() > kLargestPortableCluster)
    WARPDIAL_CUDA(cuFuncSetAttribute, ready.function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  for (const Binding::Variable& variable : binding.variables) {
    if (const auto address = addressOfVariable(launch.module, variable.name))
      gpu_->timedStream().copyIn(*address, withPointers(variable.value));
  }
  ready.parameters = withPointers(binding.parameters);
  for (const Parameter& parameter : kernel.parameters)
    ready.parameterPointers.push_back(&ready.parameters[parameter.offset]);
}

void LoadedJob::rememberVariables() {
  for (const auto& [step, ready] : launches_) {
    const size_t module = std::get<LaunchStep>(job_.experiment.steps[step]).module;
    for (const Symbol& symbol : job_.kernels[step]->symbols) {
      if (symbol.isConstant) continue;
      const auto address = addressOfVariable(module, symbol.ptxName);
      if (!address || variables_.contains(*address)) continue;
      std::vector<std::byte>& bytes = variables_[*address];
      bytes.resize(symbol.layout.bytes);
      WARPDIAL_CUDA(cuMemcpyDtoH_v2, bytes.data(), *address, bytes.size());
    }
  }
}

void LoadedJob::restore() {
  for (size_t i = 0; i < addresses_.size(); ++i) {
    if (!job_.experiment.buffers[i].readOnly) fill(i);
  }
  for (const auto& [address, bytes] : variables_) gpu_->timedStream().copyIn(address, bytes);
  gpu_->timedStream().finish();
}

void LoadedJob::restoreForNextRun() {
  const Experiment& experiment = job_.experiment;
  std::set<size_t> written;
  for (const size_t step : timedLaunches(experiment)) {
    for (const size_t buffer : writableBuffers(job_, step)) written.insert(buffer);
  }
  const bool isSequence = timesSeveralLaunches(experiment);
  for (const size_t index : written) {
    const Buffer& buffer = experiment.buffers[index];
    if (buffer.rule.fill == Fill::Zeros || (isSequence && buffer.rule.fill != Fill::Poison)) fill(index);
  }
  for (const auto& [address, bytes] : variables_) gpu_->timedStream().copyIn(address, bytes);
}

void LoadedJob::enqueue(size_t step, CUstream stream) {
  if (const auto* copy = std::get_if<CopyStep>(&job_.experiment.steps[step])) {
    for (const size_t buffer : {copy->from.buffer, copy->to.buffer}) textures_.copyFromSurfaces(buffer, stream);
    WARPDIAL_CUDA(cuMemcpyAsync, addresses_[copy->to.buffer] + copy->to.offset,
                  addresses_[copy->from.buffer] + copy->from.offset, copy->bytes, stream);
    textures_.copyToSurfaces(copy->to.buffer, stream);
    return;
  }
  const auto& launch = std::get<LaunchStep>(job_.experiment.steps[step]);
  if (launch.skipped) return;
  ReadyLaunch& ready = launches_.at(step);
  const Dim3 grid = launch.launch.grid;
  const Dim3 block = launch.launch.block;
  const auto sharedBytes = static_cast<unsigned>(launch.launch.sharedBytes);
  const bool hasClusters = launch.launch.cluster.count() > 1;
  if (job_.kernels[step]->syncsGrid && !hasClusters) {
    WARPDIAL_CUDA(cuLaunchCooperativeKernel, ready.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                  sharedBytes, stream, ready.parameterPointers.data());
    return;
  }
  size_t size = ready.parameters.size();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own macros.
  std::array<void*, 5> asBytes{CU_LAUNCH_PARAM_BUFFER_POINTER, ready.parameters.data(), CU_LAUNCH_PARAM_BUFFER_SIZE,
                               &size, CU_LAUNCH_PARAM_END};
  void** extra = nullptr;
  if (ready.parameterPointers.empty() && size > 0) extra = asBytes.data();
  if (hasClusters) {
    launchInClusters(ready.function, launch.launch, job_.kernels[step]->syncsGrid, stream,
                     ready.parameterPointers.data(), extra);
    return;
  }
  WARPDIAL_CUDA(cuLaunchKernel, ready.function, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes, stream,
                ready.parameterPointers.data(), extra);
}

void LoadedJob::runStep(size_t step) {
  enqueue(step, gpu_->timedStream().stream());
  gpu_->timedStream().finish();
}

Sample LoadedJob::time(Pass pass) {
  if (pipeline_) return timePipeline(pass, /*stamped=*/false);
  TimedStream& timed = gpu_->timedStream();
  return timed.time(
      pass, [&] { enqueue(job_.experiment.shownStep, timed.stream()); }, job_.experiment.warmCache);
}

Sample LoadedJob::timePipeline(Pass pass, bool stamped) {
  TimedStream& timed = gpu_->timedStream();
  Pipeline& pipeline = pipeline_.value();
  const auto enqueueAll = [&] {
    pipeline.enqueue(
        timed.stream(), [this](size_t step, CUstream stream) { enqueue(step, stream); }, stamped);
  };
  // A copy that blocks the host would wait for a held stream, and the stream for the host.
  if (pipeline.blocksHost()) pass = Pass::WarmUp;
  return timed.time(pass, enqueueAll, job_.experiment.warmCache);
}

std::vector<Span> LoadedJob::timeline() {
  if (!pipeline_) return {};
  timePipeline(Pass::Timed, /*stamped=*/true);
  return pipeline_.value().timeline();
}

void LoadedJob::read(size_t buffer, uint64_t offset, std::span<std::byte> out) const {
  if (const auto host = onHost_.find(buffer); host != onHost_.end()) {
    std::copy_n(host->second + offset, out.size(), out.begin());
    return;
  }
  if (textures_.hasSurfaceOf(buffer)) {
    textures_.copyFromSurfaces(buffer, gpu_->timedStream().stream());
    gpu_->timedStream().finish();
  }
  WARPDIAL_CUDA(cuMemcpyDtoH_v2, out.data(), addresses_[buffer] + offset, out.size());
}

}  // namespace warpdial
