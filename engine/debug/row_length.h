// A pointer has no shape. This tells whether a kernel uses a flat array as a matrix, and how long its rows are.
#pragma once

#include <map>

#include "engine/plan/plan.h"

namespace warpdial::debug {

/// The row and the column of an element, which may lie before the array's start. A row length of 0 means a single row.
int64_t matrixRow(int64_t index, int64_t rowLength);
int64_t matrixColumn(int64_t index, int64_t rowLength);

/// Watches which elements of one array three neighbouring threads access.
class RowClues {
 public:
  explicit RowClues(Dim3 block);

  void note(uint32_t instruction, unsigned thread, int64_t index) {
    if (thread == middle_ || thread == right_ || thread == below_) keep(instruction, thread, index);
  }
  /// 0 where the accesses do not show a matrix. `count` is that of the array's elements.
  int64_t rowLength(const Plan& plan, int64_t count) const;

 private:
  struct Samples {
    std::optional<int64_t> middle;
    std::optional<int64_t> right;
    std::optional<int64_t> below;
    std::optional<int64_t> nextPass;  ///< Of the middle thread.
  };

  void keep(uint32_t instruction, unsigned thread, int64_t index);

  Dim3 block_;
  unsigned middle_;
  unsigned right_;
  unsigned below_;
  std::map<uint32_t, Samples> samples_;
};

struct BufferShape {
  enum class Basis : uint8_t { None, Accesses, Arguments };

  int64_t rowLength = 0;
  Basis basis = Basis::None;
};

/// From the shown block's accesses or, failing that, from two arguments whose product is the buffer's length.
BufferShape shapeOfBuffer(const Result& result, size_t buffer, int64_t count);

}  // namespace warpdial::debug
