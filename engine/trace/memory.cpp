#include "engine/trace/memory.h"

#include <cstring>
#include <set>

#include "engine/base/error.h"

namespace warpdial::trace {
namespace {

using ptx::StateSpace;

// Each global has a slot of its own and starts in its middle, so that any overrun still names the buffer.
constexpr unsigned kSlotShift = 42;
constexpr uint64_t kSlotMiddle = uint64_t{1} << (kSlotShift - 1);

// Nothing lies below this address in the other spaces, for the same reason. It keeps every bank in its place.
constexpr uint64_t kFlatBase = 1 << 20;

constexpr uint64_t kTextureHandles = 0x7E00'0000;
constexpr uint64_t kMaxLocalBytesPerBlock = 128 << 20;

void collectSymbols(const ptx::Operand& operand, std::vector<std::string>& names) {
  if (operand.kind == ptx::Operand::Kind::Symbol) names.push_back(operand.name);
  for (const ptx::Operand& part : operand.parts) collectSymbols(part, names);
}

/// Other kernels of the file have shared variables too, and those take no room in this one.
std::set<std::string> reachableNames(const CompiledKernel& kernel) {
  std::set<std::string> reached;
  std::vector<std::string> pending{kernel.entry().name};
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    const ptx::Function* function = reached.insert(name).second ? kernel.module.findFunction(name) : nullptr;
    if (function == nullptr) continue;
    for (const ptx::Instruction& instruction : function->instructions) {
      for (const ptx::Operand& operand : instruction.operands) collectSymbols(operand, pending);
    }
  }
  return reached;
}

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

Location fromGeneric(uint64_t address) {
  // Rounding keeps an address just below a window, from a negative index, in that window.
  const auto space = static_cast<Space>((address + (uint64_t{1} << 40)) >> kWindowShift);
  if (space != Space::Shared && space != Space::Constant && space != Space::Local) return {Space::Global, address};
  return {space, static_cast<uint32_t>(address)};
}

Memory::Memory(const Experiment& experiment, const CompiledKernel& kernel) : threads_(experiment.launch.block.count()) {
  const Binding binding = bindArguments(experiment, kernel);
  for (const Buffer& buffer : experiment.buffers) addGlobal(buffer);
  placeVariables(experiment, kernel);
  initialiseVariables(experiment, kernel, binding);
  parameters_ = binding.parameterBlock([&](const Binding::Handle& handle) {
    if (!handle.texture) return regions_[handle.buffer].base;
    textures_.push_back(*handle.texture);
    return kTextureHandles + textures_.size() - 1;
  });
}

void Memory::addGlobal(const Buffer& buffer) {
  globals_.emplace_back(buffer);
  elementTypes_.push_back(buffer.rule.type);
  regions_.push_back({buffer.name, Space::Global, (globals_.size() << kSlotShift) + kSlotMiddle, buffer.bytes()});
}

void Memory::placeVariables(const Experiment& experiment, const CompiledKernel& kernel) {
  const auto reached = reachableNames(kernel);
  const auto variables = allVariables(kernel.module);
  for (const ptx::Variable* variable : variables) {
    if (variable->space != StateSpace::Global) continue;
    addGlobal({ptx::plainName(variable->name), {ElementType::U8, Fill::Zeros, variable->bytes, 0}});
    variables_[variable->name] = {Space::Global, regions_.back().base};
  }
  const auto place = [&](const ptx::Variable& variable, Space space, uint64_t offset, uint64_t bytes) {
    regions_.push_back({ptx::plainName(variable.name), space, kFlatBase + offset, bytes});
    variables_[variable.name] = {space, kFlatBase + offset};
  };
  std::vector<const ptx::Variable*> dynamic;
  for (const ptx::Variable* variable : variables) {
    const bool isShared = variable->space == StateSpace::Shared && reached.contains(variable->name);
    if (isShared && variable->bytes == 0) {
      dynamic.push_back(variable);
    } else if (isShared || variable->space == StateSpace::Const) {
      auto& bytes = isShared ? shared_ : constant_;
      const uint64_t offset = roundUp(bytes.size(), variable->alignment);
      bytes.resize(offset + variable->bytes);
      place(*variable, isShared ? Space::Shared : Space::Constant, offset, variable->bytes);
    }
  }
  uint64_t start = shared_.size();
  for (const ptx::Variable* variable : dynamic) start = roundUp(start, std::max<uint64_t>(16, variable->alignment));
  for (const ptx::Variable* variable : dynamic) place(*variable, Space::Shared, start, experiment.launch.sharedBytes);
  shared_.resize(start + experiment.launch.sharedBytes);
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
  for (const Binding::Symbol& symbol : binding.symbols) {
    std::vector<std::byte> bytes(experiment.buffers[symbol.buffer].bytes());
    experiment.buffers[symbol.buffer].initialBytes(0, bytes);
    initialise(variables_.at(symbol.name), bytes);
  }
}

void Memory::initialise(Location location, std::span<const std::byte> bytes) {
  if (location.space == Space::Constant) {
    std::ranges::copy(bytes, flatAt(location, 0, bytes.size()));
  } else {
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

int Memory::regionNear(Location location) const {
  if (location.space == Space::Global || location.space == Space::Texture) {
    const uint64_t slot = (location.address >> kSlotShift) - 1;
    return slot < globals_.size() ? static_cast<int>(slot) : kNoRegion;
  }
  int best = kNoRegion;
  for (size_t i = globals_.size(); i < regions_.size(); ++i) {
    if (regions_[i].space == location.space && (best == kNoRegion || regions_[i].base <= location.address)) {
      best = static_cast<int>(i);
    }
  }
  return best;
}

const TextureValue* Memory::texture(uint64_t handle) const {
  return handle - kTextureHandles < textures_.size() ? &textures_[handle - kTextureHandles] : nullptr;
}

/// On success, `address` becomes the offset in the buffer.
LazyBuffer* Memory::globalAt(uint64_t& address, size_t bytes) {
  const int slot = regionNear({Space::Global, address});
  if (slot == kNoRegion) return nullptr;
  address -= regions_[slot].base;
  return address <= regions_[slot].bytes && bytes <= regions_[slot].bytes - address ? &globals_[slot] : nullptr;
}

std::byte* Memory::flatAt(Location location, unsigned thread, size_t bytes) {
  std::span<std::byte> space = location.space == Space::Shared ? shared_ : constant_;
  if (location.space == Space::Local) space = std::span(local_).subspan(thread * localBytes_, localBytes_);
  const uint64_t offset = location.address - kFlatBase;
  return offset <= space.size() && bytes <= space.size() - offset ? space.data() + offset : nullptr;
}

bool Memory::read(Location location, unsigned thread, std::span<std::byte> out) {
  if (location.space == Space::Global) {
    const LazyBuffer* buffer = globalAt(location.address, out.size());
    if (buffer != nullptr) buffer->read(location.address, out);
    return buffer != nullptr;
  }
  const std::byte* bytes = flatAt(location, thread, out.size());
  if (bytes != nullptr) std::memcpy(out.data(), bytes, out.size());
  return bytes != nullptr;
}

bool Memory::write(Location location, unsigned thread, std::span<const std::byte> in) {
  if (location.space == Space::Global) {
    LazyBuffer* buffer = globalAt(location.address, in.size());
    if (buffer != nullptr) buffer->write(location.address, in);
    return buffer != nullptr;
  }
  std::byte* bytes = location.space == Space::Constant ? nullptr : flatAt(location, thread, in.size());
  if (bytes != nullptr) std::memcpy(bytes, in.data(), in.size());
  return bytes != nullptr;
}

void Memory::startBlock() {
  std::ranges::fill(shared_, std::byte{0});
  local_.resize(localBytes_ * threads_);
}

uint64_t Memory::writtenBytes() const {
  uint64_t total = 0;
  for (const LazyBuffer& buffer : globals_) total += buffer.residentBytes();
  return total;
}

/// Only large buffers forget: a variable's initial value, or a counter, must outlast the blocks.
void Memory::forgetWrites() {
  constexpr uint64_t kSmallBytes = 1 << 20;
  for (LazyBuffer& buffer : globals_) {
    if (buffer.residentBytes() > kSmallBytes) buffer.forgetWrites();
  }
}

}  // namespace warpdial::trace
