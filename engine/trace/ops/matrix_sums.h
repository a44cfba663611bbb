// The arithmetic of one warp's D = A × B + C, as an H100's tensor cores do it, bit for bit.
#pragma once

#include "engine/trace/matrix_form.h"

namespace warpdial::trace {

/// How the products of floats are grouped. Integers sum the same in any order.
enum class Summing : uint8_t {
  AtOnce,
  InTwoHalves,  ///< wmma's tf32, which ptxas makes two instructions of.
  AsHalves,     ///< mma's fp8, which ptxas widens to halves. It sums alternate pairs in two passes, and adds C last.
};

/// Each element has its bits in a word of its own, but for single bits, which go 32 to a word.
struct MatrixOperands {
  static constexpr size_t kMostOfA = 1024;
  static constexpr size_t kMostOfB = 64 * 256;
  static constexpr size_t kMostSums = 16 * 256;

  unsigned rows;
  unsigned columns;
  unsigned terms;  ///< In each row of A.
  unsigned depth;  ///< The rows of B: twice the terms where A is sparse.
  MatrixElement typeOfA;
  MatrixElement typeOfB;
  MatrixElement typeOfC;
  MatrixElement typeOfD;
  Summing summing;
  bool negates;
  bool saturates;
  bool xors;  ///< Single bits are combined by xor, and not by and.

  // All are row by row, and are left unset until they are filled, as they are large.
  alignas(64) std::array<uint32_t, kMostOfA> a;
  std::array<uint8_t, kMostOfA> partners;  ///< For each element of A: the row of B that it multiplies.
  alignas(64) std::array<uint32_t, kMostOfB> b;
  alignas(64) std::array<uint32_t, kMostSums> sums;  ///< C, which becomes D.
};

void sumProducts(MatrixOperands& operands);

}  // namespace warpdial::trace
