// Guesses at the shape of a tensor that a kernel takes with its sizes and strides, as PyTorch's accessors are taken.
#pragma once

#include "engine/propose/guesses.h"

namespace warpdial::propose {

/// The most that a guessed size should be at first, so that the kernel's tensors have a modest number of elements.
int64_t largestSide(const CompiledKernel& kernel);

/// Whether the member is a tensor's size, stride or number of dimensions.
bool describesTensor(const CompiledKernel& kernel, const Parameter& leaf);

/// An expression for such a member. All sides are `size`, so that one tensor's index suits another, and the strides
/// are those of a contiguous tensor.
std::string guessTensorMember(const CompiledKernel& kernel, const Parameter& leaf, const IndexUse& use, int64_t size);

/// The number of elements, where `leaf` is the pointer of such a tensor.
std::optional<std::string> tensorElements(const CompiledKernel& kernel, const Parameter& leaf);

}  // namespace warpdial::propose
