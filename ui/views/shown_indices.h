// Which rows, or which columns, of an array are drawn, and where. A large array is cut down to the part that matters.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace warpdial::ui {

class ShownIndices {
 public:
  struct Wish {
    uint64_t count = 0;
    std::vector<uint64_t> touched{};  ///< In any order, and below `count`.
    uint64_t centre = 0;              ///< If not all touched ones fit, those nearest to this one are shown.
    uint64_t most = 1;
    uint64_t least = 1;  ///< Untouched neighbours are added up to this many.
    uint64_t group = 1;  ///< So many belong together, as the words of one element do. A small gap parts the groups.
  };

  ShownIndices() = default;
  /// All if they fit; else one run that holds the touched ones; else the touched ones alone, with gaps between.
  explicit ShownIndices(Wish wish);

  const std::vector<uint64_t>& indices() const { return indices_; }
  bool isWhole() const { return isWhole_; }
  /// Each index takes one unit, from its position on.
  double positionOfSlot(size_t slot) const { return positions_[slot]; }
  std::optional<double> positionOf(uint64_t index) const;
  std::optional<uint64_t> indexAt(double position) const;
  double extent() const { return positions_.empty() ? 1 : positions_.back() + 1; }

 private:
  std::vector<uint64_t> indices_;
  std::vector<double> positions_;
  bool isWhole_ = true;
};

}  // namespace warpdial::ui
