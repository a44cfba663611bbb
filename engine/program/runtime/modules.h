// The kernels and variables that nvcc's generated code registers before main. The GPU hears of a module at its first
// use.
#pragma once

#include "engine/program/runtime/work.h"

namespace warpdial::runtime {

struct Module;

struct Kernel {
  Module* module = nullptr;
  std::string name{};
  uint32_t moduleNumber = 0;
  std::optional<protocol::KernelFacts> facts{};
  std::optional<uint64_t> mostSharedBytes{};
  int carveout = cudaSharedmemCarveoutDefault;
  protocol::Extent requiredCluster{};  ///< From its code or its attributes; zeros where neither has one.
  bool allowsLargeClusters = false;
  int clusterPolicy = 0;
};

/// The kernel of that host stub, with its facts.
Kernel& kernelOf(const void* function);

/// Where the variable of that host shadow lies on the GPU.
protocol::Allocation variableOf(const void* symbol);

/// The bytes of a variable that a copy names. Fails, with a finding, if they go past its end.
uint64_t addressInVariable(const void* symbol, uint64_t offset, uint64_t bytes);

/// That of the launch's attributes if they have one, or else the kernel's own, or else one block.
protocol::Extent clusterOf(const Kernel& kernel, std::span<const cudaLaunchAttribute> attributes);

KernelWork kernelWork(const cudaKernelNodeParams& launch);

}  // namespace warpdial::runtime
