// Tensor maps in a kernel's memory: reading one for a copy, and the instructions that change one.
#pragma once

#include "engine/experiment/tensor_map.h"
#include "engine/trace/builder.h"

namespace warpdial::trace {

/// What a lane does that the copy engine refuses. The op reports it, and goes on with the next lane.
struct RefusedCopy {
  Fault fault;
};

/// `deed` is as in Fault.
[[noreturn]] void refuseCopy(const Op& op, const Warp& warp, unsigned lane, std::string deed,
                             Fault::Kind kind = Fault::Kind::BadCopy);

/// The legal map at that generic address. Throws a RefusedCopy if there is none, and an Untraceable where the user has
/// yet to give it or a driver has made it.
TensorMap readTensorMap(const Op& op, Warp& warp, unsigned lane, uint64_t address);

/// The map that the operand names, if it is one of the kernel's arguments and so known before the kernel runs.
std::optional<TensorMap> tensorMapAmongArguments(const Builder& b, const ptx::Operand& address);

/// Decodes `tensormap.replace` and `tensormap.cp_fenceproxy`.
void decodeTensorMapChange(Builder& b);

}  // namespace warpdial::trace
