#include "engine/trace/device_memory.h"

#include <cstring>
#include <set>

#include "engine/base/error.h"
#include "engine/compile/binding.h"

namespace warpdial::trace {
namespace {

using ptx::StateSpace;

constexpr uint64_t kTextureHandles = 0x7E00'0000;
constexpr uint64_t kFunctionAddresses = 0x7F00'0000;
constexpr uint64_t kMaxFlatBytes = 16 << 20;
constexpr uint64_t kGridBarrierBytes = 64;
constexpr uint64_t kLastingBytes = 1 << 20;

}  // namespace

std::vector<const ptx::Variable*> allVariables(const ptx::Module& module) {
  std::vector<const ptx::Variable*> all;
  all.reserve(module.variables.size());
  for (const ptx::Variable& variable : module.variables) all.push_back(&variable);
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Variable& variable : function.variables) all.push_back(&variable);
  }
  return all;
}

uint64_t appendVariable(const ptx::Variable& variable, std::vector<std::byte>& space) {
  const uint64_t offset = roundUp(space.size(), variable.alignment);
  if (offset + variable.bytes > kMaxFlatBytes) fail("'{}' is too large for its memory", ptx::plainName(variable.name));
  space.resize(offset + variable.bytes);
  return offset;
}

uint64_t functionAddress(size_t index) { return kFunctionAddresses + 16 * index; }

std::vector<std::byte> declaredBytes(const ptx::Variable& variable,
                                     const std::function<Location(const std::string&)>& locate) {
  std::vector<std::byte> bytes = variable.initial;
  for (const ptx::Relocation& relocation : variable.relocations) {
    const Location target = locate(relocation.symbol);
    uint64_t address = target.address + relocation.addend;
    if (relocation.generic) address += windowOf(target.space);
    std::memcpy(&bytes[relocation.offset], &address, std::min(sizeof address, bytes.size() - relocation.offset));
  }
  return bytes;
}

DeviceMemory::DeviceMemory(Job job) : map_(job.experiment.keepsAddresses), textures_(job.experiment.textures) {
  const Experiment& experiment = job.experiment;
  for (const Buffer& buffer : experiment.buffers) addGlobal(buffer);
  for (size_t i = 0; i < experiment.buffers.size(); ++i) {
    for (const Pointer& pointer : experiment.buffers[i].pointers) {
      const uint64_t value = valueOf(pointer);
      lasting_[i] = true;
      globals_[i].write(pointer.at, std::as_bytes(std::span(&value, 1)), arenas_.front().lasting);
    }
  }
  std::set<const CompiledKernel*> seen;
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    const auto* step = std::get_if<LaunchStep>(&experiment.steps[i]);
    if (step == nullptr || !job.kernels[i]->hasPtx()) continue;
    const CompiledKernel& kernel = *job.kernels[i];
    if (!modules_.contains(step->module)) addModule(step->module, kernel.module);
    if (seen.insert(&kernel).second) addWhatCudaSupplies(kernel);
    if (kernel.symbols.empty()) continue;
    for (const Binding::Variable& variable : bindLaunch(experiment, *step, kernel).variables)
      initialise(step->module, layoutOf(step->module).locations.at(variable.name), withPointers(variable.value));
  }
}

void DeviceMemory::restart(Job job) {
  DeviceMemory fresh(job);
  fresh.lasting_ = lasting_;
  fresh.heap_ = heap_;
  *this = std::move(fresh);
}

size_t DeviceMemory::addGlobal(const Buffer& buffer) {
  if (buffer.name == kHeapName) heapRegion_ = static_cast<int>(globals_.size());
  globals_.emplace_back(buffer);
  map_.add(buffer.recordedAddress, buffer.bytes());
  auto& unwritten = unwritten_.emplace_back();
  if (!buffer.unwritten.empty()) unwritten = std::make_unique<UnwrittenBytes>(buffer);
  lasting_.push_back(!buffer.grows && buffer.bytes() <= kLastingBytes);
  return globals_.size() - 1;
}

size_t DeviceMemory::addZeroedGlobal(const std::string& name, uint64_t bytes) {
  return addGlobal({.name = name, .rule = {.type = ElementType::U8, .fill = Fill::Zeros, .count = bytes}});
}

std::optional<size_t> DeviceMemory::bufferOfVariable(size_t module, const std::string& name) const {
  for (size_t i = 0; i < globals_.size(); ++i) {
    const Buffer& buffer = globals_[i].buffer();
    if (buffer.place == Place::Variable && buffer.module == module && buffer.name == name) return i;
  }
  return std::nullopt;
}

void DeviceMemory::addModule(size_t module, const ptx::Module& code) {
  ModuleLayout& layout = modules_[module];
  for (size_t i = 0; i < code.functions.size(); ++i)
    layout.locations[code.functions[i].name] = {.space = Space::Global, .address = functionAddress(i)};
  for (const ptx::Variable* variable : allVariables(code)) {
    const std::string name = ptx::plainName(variable->name);
    if (variable->space == StateSpace::Global) {
      std::optional<size_t> index = bufferOfVariable(module, variable->name);
      if (!index) index = addZeroedGlobal(name, variable->bytes);
      layout.locations[variable->name] = {.space = Space::Global, .address = map_.baseOf(*index)};
    } else if (variable->space == StateSpace::Const) {
      const uint64_t address = kFlatBase + appendVariable(*variable, layout.constants);
      layout.constantRegions.push_back(
          {.name = name, .space = Space::Constant, .base = address, .bytes = variable->bytes});
      layout.locations[variable->name] = {.space = Space::Constant, .address = address};
    }
  }
  initialiseVariables(module, code);
}

/// A variable that is one of the experiment's buffers starts as that buffer does, whatever the source says.
void DeviceMemory::initialiseVariables(size_t module, const ptx::Module& code) {
  const std::map<std::string, Location>& locations = layoutOf(module).locations;
  for (const ptx::Variable* variable : allVariables(code)) {
    if (variable->initial.empty() || !locations.contains(variable->name) || bufferOfVariable(module, variable->name))
      continue;
    const auto locate = [&](const std::string& name) {
      if (!locations.contains(name)) return Location();
      return locations.at(name);
    };
    initialise(module, locations.at(variable->name), declaredBytes(*variable, locate));
  }
}

void DeviceMemory::addWhatCudaSupplies(const CompiledKernel& kernel) {
  if (!heap_ && kernel.module.reachableFrom(kernel.entry().name).contains("malloc")) {
    if (heapRegion_ == kNoRegion) addZeroedGlobal(kHeapName, Heap::kReachBytes);
    lasting_[heapRegion_] = true;
    heap_ = std::make_shared<Heap>(map_.baseOf(heapRegion_));
  }
  if (gridBarrier_ == 0 && kernel.syncsGrid)
    gridBarrier_ = map_.baseOf(addZeroedGlobal("the grid's barrier", kGridBarrierBytes));
}

void DeviceMemory::initialise(size_t module, Location location, std::span<const std::byte> bytes) {
  if (location.space == Space::Constant) {
    std::ranges::copy(bytes, modules_.at(module).constants.data() + (location.address - kFlatBase));
    return;
  }
  const size_t index = map_.around(location.address);
  lasting_[index] = true;
  globals_[index].write(0, bytes, arenas_.front().lasting);
}

std::vector<std::byte> DeviceMemory::constantsOf(size_t module) const {
  const ModuleLayout& layout = layoutOf(module);
  std::vector<std::byte> constants = layout.constants;
  for (const LazyBuffer& global : globals_) {
    const Buffer& buffer = global.buffer();
    if (buffer.place != Place::Variable || buffer.module != module) continue;
    const Location location = layout.locations.at(buffer.name);
    if (location.space == Space::Constant)
      global.read(0, std::span(constants).subspan(location.address - kFlatBase, buffer.bytes()));
  }
  return constants;
}

uint64_t DeviceMemory::valueOf(const Pointer& pointer) {
  if (!pointer.texture) return map_.baseOf(pointer.target.buffer) + pointer.target.offset;
  const uint64_t handle = kTextureHandles + textures_.size();
  textures_[handle] = *pointer.texture;
  return handle;
}

std::vector<std::byte> DeviceMemory::withPointers(const ArgumentBytes& arguments) {
  std::vector<std::byte> bytes = arguments.bytes;
  fillPointers(bytes, arguments.pointers, [this](const Pointer& pointer) { return valueOf(pointer); });
  return bytes;
}

const TextureValue* DeviceMemory::texture(uint64_t handle) const {
  const auto found = textures_.find(handle);
  if (found == textures_.end()) return nullptr;
  return &found->second;
}

void DeviceMemory::copy(const CopyStep& step) {
  LazyBuffer& to = globals_[step.to.buffer];
  const uint64_t before = arenas_.front().lasting.usedBytes();
  to.copyFrom(globals_[step.from.buffer], step.from.offset, step.to.offset, step.bytes, arenas_.front().lasting);
  if (UnwrittenBytes* bytes = unwritten(step.to.buffer)) {
    const auto start = static_cast<uint64_t>(step.to.offset);
    bytes->noteWrite({.start = start, .end = start + step.bytes});
  }
  if (arenas_.front().lasting.usedBytes() > before) lasting_[step.to.buffer] = true;
}

uint64_t DeviceMemory::residentBytes() const {
  uint64_t bytes = 0;
  for (const PageArenas& arenas : arenas_) bytes += arenas.lasting.usedBytes() + arenas.passing.usedBytes();
  return bytes;
}

void DeviceMemory::forgetWrites() {
  ++timesForgotten_;
  for (size_t i = 0; i < globals_.size(); ++i) {
    if (!lasting_[i]) globals_[i].forgetPages();
  }
  for (PageArenas& arenas : arenas_) arenas.passing.reset();
}

}  // namespace warpdial::trace
