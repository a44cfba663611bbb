// Gives each buffer and variable of a traced launch its address and its first value.
#include <cstring>
#include <set>

#include "engine/base/error.h"
#include "engine/trace/memory.h"

namespace warpdial::trace {
namespace {

using ptx::StateSpace;

constexpr uint64_t kTextureHandles = 0x7E00'0000;
constexpr uint64_t kFunctionAddresses = 0x7F00'0000;
constexpr uint64_t kMaxLocalBytesPerBlock = 128 << 20;
constexpr uint64_t kMaxFlatBytes = 16 << 20;
constexpr uint64_t kHeapBytes = 8 << 20;
constexpr uint64_t kGroupScratchBytes = 1024;
constexpr uint64_t kLastingBytes = 1 << 20;

std::vector<const ptx::Variable*> allVariables(const ptx::Module& module) {
  std::vector<const ptx::Variable*> all;
  all.reserve(module.variables.size());
  for (const ptx::Variable& variable : module.variables) all.push_back(&variable);
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Variable& variable : function.variables) all.push_back(&variable);
  }
  return all;
}

}  // namespace

Memory::Memory(const Experiment& experiment, const CompiledKernel& kernel)
    : shared_(std::make_shared<Common>()),
      arenas_(&shared_->arenas.emplace_back()),
      threads_(experiment.launch.block.count()),
      forgivesWild_(experiment.guessedPointers) {
  const Binding binding = bindArguments(experiment, kernel);
  for (const Buffer& buffer : experiment.buffers) addGlobal(buffer);
  placeVariables(experiment, kernel);
  initialiseVariables(experiment, kernel, binding);
  parameters_ = binding.parameterBlock([&](const Binding::Handle& handle) { return valueOf(handle); });
}

uint64_t Memory::valueOf(const Binding::Handle& handle) {
  if (!handle.texture) return regions_[handle.buffer].base;
  textures_.push_back(*handle.texture);
  return kTextureHandles + textures_.size() - 1;
}

void Memory::addGlobal(const Buffer& buffer) {
  uses_.push_back(
      {&shared_->buffers.emplace_back(buffer), buffer.grows, !buffer.grows && buffer.bytes() <= kLastingBytes, false});
  regions_.push_back({buffer.name, Space::Global, baseOfGlobal(regions_.size()), buffer.bytes(), buffer.leadBytes});
}

void Memory::placeVariables(const Experiment& experiment, const CompiledKernel& kernel) {
  // Other kernels of the file have variables too, and those take no room in this one.
  const auto reached = kernel.module.reachableFrom(kernel.entry().name);
  auto variables = allVariables(kernel.module);
  std::erase_if(variables, [&](const ptx::Variable* variable) {
    return variable->space == StateSpace::Shared && !reached.contains(variable->name);
  });
  for (const ptx::Function& function : kernel.module.functions)
    variables_[function.name] = {Space::Global, kFunctionAddresses + 16 * variables_.size()};
  for (const ptx::Variable* variable : variables) {
    if (variable->space != StateSpace::Global) continue;
    addGlobal({ptx::plainName(variable->name), {ElementType::U8, Fill::Zeros, variable->bytes, 0}});
    variables_[variable->name] = {Space::Global, regions_.back().base};
  }
  if (reached.contains("malloc")) {
    heap_ = static_cast<int>(regions_.size());
    addGlobal({"the heap", {ElementType::U8, Fill::Zeros, kHeapBytes, 0}});
  }
  if (kernel.syncsGrid) {
    addGlobal({kGridBarrier, {ElementType::U8, Fill::Zeros, 64, 0}});
    variables_[kGridBarrier] = {Space::Global, regions_.back().base};
  }
  if (reached.contains(kGroupScratch)) {
    groupScratch_ = static_cast<int>(regions_.size());
    regions_.push_back({"the groups' scratch", Space::Shared, kFlatBase, kGroupScratchBytes});
    block_.resize(kGroupScratchBytes);
  }
  const auto place = [&](const ptx::Variable& variable, Space space, uint64_t offset, uint64_t bytes) {
    regions_.push_back({ptx::plainName(variable.name), space, kFlatBase + offset, bytes});
    variables_[variable.name] = {space, kFlatBase + offset};
  };
  std::vector<const ptx::Variable*> dynamic;
  for (const ptx::Variable* variable : variables) {
    const bool isShared = variable->space == StateSpace::Shared;
    if (isShared && variable->bytes == 0) {
      dynamic.push_back(variable);
    } else if (isShared || variable->space == StateSpace::Const) {
      auto& bytes = isShared ? block_ : constant_;
      const uint64_t offset = roundUp(bytes.size(), variable->alignment);
      if (offset + variable->bytes > kMaxFlatBytes)
        fail("'{}' is too large for its memory", ptx::plainName(variable->name));
      bytes.resize(offset + variable->bytes);
      place(*variable, isShared ? Space::Shared : Space::Constant, offset, variable->bytes);
    }
  }
  uint64_t start = block_.size();
  for (const ptx::Variable* variable : dynamic) start = roundUp(start, std::max<uint64_t>(16, variable->alignment));
  for (const ptx::Variable* variable : dynamic) place(*variable, Space::Shared, start, experiment.launch.sharedBytes);
  staticSharedBytes_ = start;
  block_.resize(start + experiment.launch.sharedBytes);
}

void Memory::initialiseVariables(const Experiment& experiment, const CompiledKernel& kernel, const Binding& binding) {
  for (const ptx::Variable* variable : allVariables(kernel.module)) {
    const auto location = findVariable(variable->name);
    if (!location || variable->initial.empty()) continue;
    std::vector<std::byte> bytes = variable->initial;
    for (const ptx::Relocation& relocation : variable->relocations) {
      const Location target = findVariable(relocation.symbol).value_or(Location());
      const uint64_t address = target.address + relocation.addend + (relocation.generic ? windowOf(target.space) : 0);
      std::memcpy(&bytes[relocation.offset], &address, std::min(sizeof address, bytes.size() - relocation.offset));
    }
    initialise(*location, bytes);
  }
  for (const Binding::Symbol& symbol : binding.symbols)
    initialise(variables_.at(symbol.name),
               symbol.bytes(experiment, [&](const Binding::Handle& handle) { return valueOf(handle); }));
}

void Memory::initialise(Location location, std::span<const std::byte> bytes) {
  if (location.space == Space::Constant) {
    std::ranges::copy(bytes, flatAt(location, 0, bytes.size()));
  } else {
    uses_[regionNear(location)].lasting = true;
    write(location, 0, bytes);
  }
}

std::optional<Location> Memory::findVariable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

uint64_t Memory::allocateLocal(const ptx::Variable& variable, bool named) {
  const uint64_t offset = roundUp(localBytes_, variable.alignment);
  localBytes_ = offset + variable.bytes;
  if (localBytes_ * threads_ > kMaxLocalBytesPerBlock) {
    fail("the block's local memory is over the tracer's limit of {}", formatBytes(kMaxLocalBytesPerBlock));
  }
  if (named) regions_.push_back({"stack", Space::Local, kFlatBase + offset, variable.bytes});
  return kFlatBase + offset;
}

const TextureValue* Memory::texture(uint64_t handle) const {
  return handle - kTextureHandles < textures_.size() ? &textures_[handle - kTextureHandles] : nullptr;
}

}  // namespace warpdial::trace
