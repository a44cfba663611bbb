#include "engine/program/variables.h"

#include "engine/base/error.h"
#include "engine/trace/device_memory.h"

namespace warpdial {
namespace {

const ptx::Variable* findDeclared(const ptx::Module& module, const std::string& name) {
  for (const ptx::Variable* variable : trace::allVariables(module)) {
    const bool outlastsLaunch = variable->space == ptx::StateSpace::Global || variable->space == ptx::StateSpace::Const;
    if (outlastsLaunch && variable->name == name) return variable;
  }
  return nullptr;
}

/// As DeviceMemory lays them out.
uint64_t constantAddress(const ptx::Module& module, const ptx::Variable& wanted) {
  std::vector<std::byte> space;
  for (const ptx::Variable* variable : trace::allVariables(module)) {
    if (variable->space != ptx::StateSpace::Const) continue;
    const uint64_t offset = trace::appendVariable(*variable, space);
    if (variable == &wanted) return trace::kFlatBase + offset;
  }
  return 0;
}

}  // namespace

Allocation* Variables::find(uint32_t module, const std::string& name) {
  if (const auto made = made_.find({module, name}); made != made_.end()) return made->second;
  const ptx::Variable* variable = findDeclared(code_.parsed(module), name);
  if (variable == nullptr) return nullptr;
  const bool isManaged = managed_.contains({module, name});
  Allocation* allocation = allocations_.allocate(
      variable->bytes, isManaged ? protocol::MemoryKind::Managed : protocol::MemoryKind::Device, 0);
  if (allocation == nullptr)
    fail("there is no memory for the variable {} ({})", ptx::plainName(name), formatBytes(variable->bytes));
  allocation->isCudas = true;
  allocation->buffer.name = name;
  allocation->buffer.place = Place::Variable;
  allocation->buffer.module = module;
  made_[{module, name}] = allocation;
  initialise(module, *variable, *allocation);
  return allocation;
}

void Variables::initialise(uint32_t module, const ptx::Variable& variable, Allocation& allocation) {
  const ptx::Module& code = code_.parsed(module);
  const auto locate = [&](const std::string& name) -> trace::Location {
    if (const ptx::Function* function = code.findFunction(name))
      return {.address = trace::functionAddress(function - code.functions.data())};
    const ptx::Variable* target = findDeclared(code, name);
    if (target == nullptr) return {};
    const uint64_t address = find(module, name)->address();
    if (target->space == ptx::StateSpace::Global) return {.address = address};
    return {.space = Space::Constant, .address = constantAddress(code, *target)};
  };
  std::ranges::copy(trace::declaredBytes(variable, locate), allocation.buffer.live);
}

const std::vector<Allocation*>& Variables::of(uint32_t module, const CompiledKernel& kernel) {
  const auto [entry, isNew] = reached_.try_emplace(&kernel);
  if (!isNew) return entry->second;
  const std::set<std::string> names = kernel.module.reachableFrom(kernel.entryName);
  for (const ptx::Variable* variable : trace::allVariables(kernel.module)) {
    if (!names.contains(variable->name)) continue;
    if (Allocation* allocation = find(module, variable->name)) entry->second.push_back(allocation);
  }
  return entry->second;
}

void Variables::reset() {
  for (const auto& [key, allocation] : made_) {
    std::fill_n(allocation->buffer.live, allocation->bytes(), std::byte{0});
    initialise(key.first, *findDeclared(code_.parsed(key.first), key.second), *allocation);
  }
}

}  // namespace warpdial
