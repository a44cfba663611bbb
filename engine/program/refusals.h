// The launches that CUDA would refuse, with the error that it would give.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/program/protocol.h"

namespace warpdial {

struct LaunchRefusal {
  protocol::Status status = protocol::Status::InvalidValue;
  std::string reason{};
};

Launch launchOf(const protocol::KernelShape& shape);

std::optional<LaunchRefusal> refusalOf(const protocol::RunKernel& call, const CompiledKernel& kernel,
                                       const Profile& profile);

}  // namespace warpdial
