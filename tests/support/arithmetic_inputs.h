// The seeded operands on which instructions are compared with a GPU. They are the same on every machine.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpdial::testing {

/// The threads that run each form, each with operands of its own.
constexpr unsigned kArithmeticThreads = 3072;

/// The width of the register that holds a value of that kind, such as "s8", "f16x2" or "count". It is 1 for "pred".
unsigned registerBitsOf(std::string_view kind);

/// Each thread's value for the operand at `position` of a form. In the first 1,681 threads, any two positions take
/// every pair of 41 edge values. The bits above the value are random, since an instruction must ignore them.
std::vector<uint64_t> arithmeticInputs(std::string_view kind, unsigned position);

}  // namespace warpdial::testing
