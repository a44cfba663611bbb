// Gives each variable of one launch its address. Those that outlast a launch have theirs from DeviceMemory.
#include "engine/base/error.h"
#include "engine/compile/binding.h"
#include "engine/trace/memory.h"

namespace warpdial::trace {
namespace {

constexpr uint64_t kMaxLocalBytesPerBlock = 128 << 20;
constexpr uint64_t kGroupScratchBytes = 1024;

}  // namespace

Memory::Memory(DeviceMemory& device, Job job, size_t step)
    : device_(&device), arenas_(&device.addArenas()), forgivesWild_(job.experiment.guessedPointers) {
  const auto& launch = std::get<LaunchStep>(job.experiment.steps[step]);
  const CompiledKernel& kernel = *job.kernels[step];
  if (!kernel.hasPtx()) throw Untraceable(fmt::format("{} came as machine code, with no PTX to trace", kernel.name));
  threads_ = launch.launch.block.count();
  clusterBlocks_ = static_cast<unsigned>(launch.launch.cluster.count());
  parameters_ = device.withPointers(bindLaunch(job.experiment, launch, kernel).parameters);
  for (size_t i = 0; i < device.globalCount(); ++i) {
    const Buffer& buffer = device.global(i).buffer();
    uses_.push_back({.buffer = &device.global(i), .grows = buffer.grows});
    regions_.push_back(
        {.name = buffer.name, .base = device.map().baseOf(i), .bytes = buffer.bytes(), .leadBytes = buffer.leadBytes});
    if (buffer.freed) regions_.back().bytes = 0;
  }
  const ModuleLayout& layout = device.layoutOf(launch.module);
  variables_ = layout.locations;
  constant_ = device.constantsOf(launch.module);
  placeSharedVariables(launch.launch, kernel);
  regions_.insert(regions_.end(), layout.constantRegions.begin(), layout.constantRegions.end());
}

void Memory::placeSharedVariables(const Launch& launch, const CompiledKernel& kernel) {
  std::vector<std::byte> shared;
  const auto reached = kernel.module.reachableFrom(kernel.entry().name);
  if (reached.contains(kGroupScratch)) {
    groupScratch_ = static_cast<int>(regions_.size());
    regions_.push_back(
        {.name = "the groups' scratch", .space = Space::Shared, .base = kFlatBase, .bytes = kGroupScratchBytes});
    shared.resize(kGroupScratchBytes);
  }
  const auto place = [&](const ptx::Variable& variable, uint64_t offset, uint64_t bytes) {
    regions_.push_back(
        {.name = ptx::plainName(variable.name), .space = Space::Shared, .base = kFlatBase + offset, .bytes = bytes});
    variables_[variable.name] = {.space = Space::Shared, .address = kFlatBase + offset};
  };
  std::vector<const ptx::Variable*> dynamic;
  uint64_t alignment = 16;
  for (const ptx::Variable* variable : allVariables(kernel.module)) {
    if (variable->space != ptx::StateSpace::Shared) continue;
    // Other kernels' shared arrays take no room in this one, but ptxas aligns all dynamic ones to the strictest.
    if (variable->bytes == 0) alignment = std::max(alignment, variable->alignment);
    if (!reached.contains(variable->name)) continue;
    if (variable->bytes == 0) {
      dynamic.push_back(variable);
    } else {
      place(*variable, appendVariable(*variable, shared), variable->bytes);
    }
  }
  uint64_t start = shared.size();
  if (!dynamic.empty()) start = roundUp(start, alignment);
  for (const ptx::Variable* variable : dynamic) place(*variable, start, launch.sharedBytes);
  staticSharedBytes_ = start;
  sharedBytes_ = start + launch.sharedBytes;
}

std::optional<Location> Memory::findVariable(const std::string& name) const {
  const auto found = variables_.find(name);
  if (found == variables_.end()) return std::nullopt;
  return found->second;
}

uint64_t Memory::allocateLocal(const ptx::Variable& variable, bool named) {
  const uint64_t offset = roundUp(localBytes_, variable.alignment);
  localBytes_ = offset + variable.bytes;
  if (localBytes_ * threads_ > kMaxLocalBytesPerBlock) {
    fail("the block's local memory is over the tracer's limit of {}", formatBytes(kMaxLocalBytesPerBlock));
  }
  if (named)
    regions_.push_back({.name = "stack", .space = Space::Local, .base = kFlatBase + offset, .bytes = variable.bytes});
  return kFlatBase + offset;
}

}  // namespace warpdial::trace
