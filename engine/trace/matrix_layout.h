// Where the elements of a tensor-core instruction's matrices lie: in which registers, or at which shared addresses.
#pragma once

#include <string>
#include <vector>

#include "engine/trace/async_events.h"

namespace warpdial {

/// One element of a matrix, and the place in the registers that holds it.
struct FragmentCell {
  unsigned thread = 0;  ///< The lane; for a wgmma, the thread of the warpgroup.
  unsigned index = 0;   ///< Of the register, among FragmentLayout::registers.
  unsigned part = 0;    ///< Of that register, from the lowest bits on.
  unsigned row = 0;
  unsigned column = 0;
};

/// An operand that is spread over registers. A is M by K, B is K by N, and C and D are M by N. A sparse A has only its
/// stored half of K. The 8 by 8 tiles of an ldmatrix or stmatrix lie one below another, as they do in memory.
struct FragmentLayout {
  std::string name;  ///< "A", "B", "C" or "D"; "tiles" for ldmatrix and stmatrix; "in" and "out" for movmatrix.
  std::string type;  ///< As PTX names it: "f16".
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned threads = kWarpSize;
  unsigned elementsPerRegister = 1;
  std::vector<std::string> registers{};  ///< Their names in the PTX.
  std::vector<FragmentCell> cells{};     ///< One for each element.
};

/// The operands in registers of a wmma, mma, ldmatrix, stmatrix, movmatrix or wgmma, with the inputs first. Empty for
/// any other instruction, and for a form that the tracer does not know.
std::vector<FragmentLayout> fragmentLayoutsOf(const ptx::Instruction& instruction);

/// What a wgmma's descriptor says. The type and the transposition come from the instruction.
SharedMatrix decodeMatrixDescriptor(uint64_t descriptor, unsigned elementBits, bool isTransposed);

/// The shared address of the byte at which an element starts. `line` is its row of A, or its column of B.
uint64_t sharedAddressOf(const SharedMatrix& matrix, unsigned line, unsigned k);

}  // namespace warpdial
