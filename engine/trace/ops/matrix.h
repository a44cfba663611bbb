// What the files of the matrix instructions share, and what the debugger must know of them.
#pragma once

#include "engine/trace/builder.h"
#include "engine/trace/ops/matrix_sums.h"
#include "engine/trace/write_watcher.h"

namespace warpdial::trace {

/// The bits of Op::variant for a product. Its fragments are D, A, B and C, and one in shared memory has no registers.
namespace product_flags {
constexpr uint8_t kSaturates = 1;
constexpr uint8_t kNegates = 2;
constexpr uint8_t kXors = 4;
constexpr uint8_t kTransposesA = 8;
constexpr uint8_t kTransposesB = 16;
constexpr unsigned kSummingShift = 5;
}  // namespace product_flags

/// The places in Op::in for a product.
namespace product_inputs {
constexpr size_t kDescriptorOfB = 0;
constexpr size_t kDescriptorOfA = 1;
constexpr size_t kAddsC = 2;
constexpr size_t kMetadata = 3;
constexpr size_t kSelector = 4;
}  // namespace product_inputs

/// The whole warp takes part, so it first comes together.
void gatherWarp(Builder& b);
/// Takes the modifiers that name a shape or a type of element.
void takeShapeAndElements(Builder& b);
/// Gives the fragment the operand's registers, and adds it to the code.
void addFragment(Builder& b, Fragment fragment, const ptx::Operand& operand);
/// Takes the modifiers that all products share, and gives their flags.
uint8_t takeProductFlags(Builder& b);

/// Sets all but the elements of C, and those of an operand that is not in registers.
void gatherFactors(const Op& op, Warp& warp, MatrixOperands& operands);
void gatherSums(const Fragment& c, Warp& warp, MatrixOperands& operands);
void scatterSums(const MatrixOperands& operands, const Fragment& d, Warp& warp);
/// What a product adds to its block's work.
uint64_t workOfProduct(const Op& op, const Code& code);

void decodeWarpProduct(Builder& b);
void decodeWarpgroupInstruction(Builder& b);

/// Adds each element that a `wmma.store` is about to write.
void addFragmentTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets);

}  // namespace warpdial::trace
