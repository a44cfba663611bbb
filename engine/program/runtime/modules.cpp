#include "engine/program/runtime/modules.h"

#include <cstring>
#include <list>
#include <mutex>

#include "engine/program/runtime/allocations.h"

namespace warpdial::runtime {

struct Module {
  protocol::LoadModule request{};
  std::vector<void**> managedPointers{};  ///< Through which host code reaches each of the managed variables.
  std::optional<uint32_t> number{};
};

namespace {

struct Variable {
  Module* module = nullptr;
  std::string name{};
  std::optional<protocol::Allocation> place{};
};

/// It has a lock of its own, as a library may be loaded, and register, while another thread is in a call.
struct Registry {
  std::recursive_mutex mutex;
  std::list<Module> modules;
  std::map<std::string, uint32_t> moduleCounts;
  std::map<const void*, Kernel> kernels;
  std::map<const void*, Variable> variables;
};

protocol::Allocation findVariable(uint32_t module, const std::string& name) {
  const auto place = ask(protocol::FindVariable{.module = module, .name = name});
  if (place.status != protocol::Status::Success)
    refuse(cudaErrorInvalidSymbol, fmt::format("the device code has no variable {}", name));
  adoptVariable(place);
  return place;
}

uint32_t load(Module& module) {
  if (module.number) return *module.number;
  const uint32_t number = ask(module.request);
  module.number = number;
  for (size_t i = 0; i < module.managedPointers.size(); ++i) {
    const std::string& name = module.request.managedVariables[i];
    const protocol::Allocation place = findVariable(number, name);
    *module.managedPointers[i] = pointerTo(place.address);
    lasting<Registry>().variables[pointerTo(place.address)] = {.module = &module, .name = name, .place = place};
  }
  return number;
}

Module& moduleOf(void** handle) { return *reinterpret_cast<Module*>(handle); }

/// A graph's node may give its arguments as one buffer, in the driver's way.
std::string argumentsIn(void** extra) {
  constexpr uint64_t kBuffer = 1;
  constexpr uint64_t kSize = 2;
  const char* buffer = nullptr;
  const size_t* size = nullptr;
  for (; *extra != nullptr; extra += 2) {
    if (addressOf(extra[0]) == kBuffer) buffer = static_cast<const char*>(extra[1]);
    if (addressOf(extra[0]) == kSize) size = static_cast<const size_t*>(extra[1]);
  }
  return {&given(buffer), given(size)};
}

std::string packArguments(const protocol::KernelFacts& facts, const cudaKernelNodeParams& launch) {
  if (facts.parameters.empty()) return {};
  std::string bytes;
  if (launch.kernelParams == nullptr && launch.extra != nullptr)
    bytes = argumentsIn(launch.extra);
  else
    require(launch.kernelParams != nullptr, "the kernel has parameters, but the list of arguments is null");
  bytes.resize(facts.parameters.back()[0] + facts.parameters.back()[1]);
  for (size_t i = 0; launch.kernelParams != nullptr && i < facts.parameters.size(); ++i) {
    const auto [offset, size] = facts.parameters[i];
    require(launch.kernelParams[i] != nullptr, "the list of arguments has a null in place of an argument's address");
    std::memcpy(&bytes[offset], launch.kernelParams[i], size);
  }
  return bytes;
}

}  // namespace

Kernel& kernelOf(const void* function) {
  auto& registry = lasting<Registry>();
  const std::scoped_lock lock(registry.mutex);
  const auto found = registry.kernels.find(function);
  if (found == registry.kernels.end())
    refuse(CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction,
           "the function is not a kernel");
  Kernel& kernel = found->second;
  if (kernel.facts) return kernel;
  kernel.moduleNumber = load(*kernel.module);
  auto facts = ask(protocol::DescribeKernel{.module = kernel.moduleNumber, .kernel = kernel.name});
  if (facts.status != protocol::Status::Success)
    refuse(static_cast<cudaError_t>(facts.status), fmt::format("the device code has no kernel {}", kernel.name));
  kernel.requiredCluster = facts.requiredCluster;
  kernel.facts = std::move(facts);
  return kernel;
}

protocol::Allocation variableOf(const void* symbol) {
  auto& registry = lasting<Registry>();
  const std::scoped_lock lock(registry.mutex);
  const auto found = registry.variables.find(symbol);
  if (found == registry.variables.end())
    refuse(
        cudaErrorInvalidSymbol,
        "the symbol is not a __device__ or __constant__ variable. Pass the variable itself, not its address or name");
  Variable& variable = found->second;
  if (!variable.place) variable.place = findVariable(load(*variable.module), variable.name);
  return *variable.place;
}

uint64_t addressInVariable(const void* symbol, uint64_t offset, uint64_t bytes) {
  if (bytes == 0) return 0;
  const protocol::Allocation variable = variableOf(symbol);
  if (offset <= variable.bytes && bytes <= variable.bytes - offset) return variable.address + offset;
  report("bad-copy", fmt::format("{} copies {} bytes at offset {} of a variable that has only {}.", currentCall(),
                                 bytes, offset, variable.bytes));
  throw Failure{};
}

protocol::Extent clusterOf(const Kernel& kernel, std::span<const cudaLaunchAttribute> attributes) {
  protocol::Extent cluster = kernel.requiredCluster;
  for (const cudaLaunchAttribute& attribute : attributes) {
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    const protocol::Extent asked{attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
    if (asked != protocol::Extent{}) cluster = asked;
  }
  if (cluster == protocol::Extent{}) return {1, 1, 1};
  return cluster;
}

KernelWork kernelWork(const cudaKernelNodeParams& launch) {
  const Kernel& kernel = kernelOf(launch.func);
  KernelWork work{.function = launch.func};
  work.request.site = currentSite();
  work.request.shape = {.module = kernel.moduleNumber,
                        .kernel = kernel.name,
                        .grid = {launch.gridDim.x, launch.gridDim.y, launch.gridDim.z},
                        .block = {launch.blockDim.x, launch.blockDim.y, launch.blockDim.z},
                        .sharedBytes = launch.sharedMemBytes,
                        .cluster = clusterOf(kernel, {})};
  work.request.arguments = packArguments(kernel.facts.value(), launch);
  work.request.mostSharedBytes = kernel.mostSharedBytes;
  work.request.allowsLargeClusters = kernel.allowsLargeClusters;
  return work;
}

}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

WARPDIAL_EXPORT void** __cudaRegisterFatBinary(void* wrapper) {
  const auto [object, offset] = locate(wrapper);
  auto& registry = lasting<Registry>();
  const std::scoped_lock lock(registry.mutex);
  Module& module = registry.modules.emplace_back();
  module.request = {.object = object, .wrapperOffset = offset, .ordinal = registry.moduleCounts[object]++};
  return reinterpret_cast<void**>(&module);
}

WARPDIAL_EXPORT void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

/// The module stays, since a static destructor may still launch one of its kernels.
WARPDIAL_EXPORT void __cudaUnregisterFatBinary(void** /*handle*/) {}

WARPDIAL_EXPORT void __cudaRegisterFunction(void** handle, const char* function, char* /*deviceFunction*/,
                                            const char* name, int /*threadLimit*/, uint3* /*thread*/, uint3* /*block*/,
                                            dim3* /*blockSize*/, dim3* /*gridSize*/, int* /*warpSize*/) {
  auto& registry = lasting<Registry>();
  const std::scoped_lock lock(registry.mutex);
  moduleOf(handle).request.kernels.emplace_back(name);
  registry.kernels[function] = {.module = &moduleOf(handle), .name = name};
}

WARPDIAL_EXPORT void __cudaRegisterVar(void** handle, char* shadow, char* /*deviceAddress*/, const char* name,
                                       int /*isExternal*/, size_t /*bytes*/, int /*isConstant*/, int /*isGlobal*/) {
  auto& registry = lasting<Registry>();
  const std::scoped_lock lock(registry.mutex);
  moduleOf(handle).request.variables.emplace_back(name);
  registry.variables[shadow] = {.module = &moduleOf(handle), .name = name};
}

WARPDIAL_EXPORT void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*deviceAddress*/, const char* name,
                                              int /*isExternal*/, size_t /*bytes*/, int /*isConstant*/,
                                              int /*isGlobal*/) {
  moduleOf(handle).request.managedVariables.emplace_back(name);
  moduleOf(handle).managedPointers.push_back(pointer);
}

/// Host code calls this before it first touches a managed variable.
WARPDIAL_EXPORT char __cudaInitModule(void** handle) {
  const cudaError_t result = query([&] {
    const std::scoped_lock lock(lasting<Registry>().mutex);
    load(moduleOf(handle));
  });
  return static_cast<char>(result == cudaSuccess);
}

}  // extern "C"
