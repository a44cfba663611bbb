#include "ui/views/shown_indices.h"

#include <algorithm>

namespace warpdial::ui {
namespace {

constexpr size_t kSmallestPatch = 8;
constexpr double kGapAtSkip = 0.5;
constexpr double kGapBetweenGroups = 0.25;

std::vector<uint64_t> runOfIndices(uint64_t first, uint64_t count) {
  std::vector<uint64_t> run(count);
  for (uint64_t& index : run) index = first++;
  return run;
}

std::vector<uint64_t> chooseIndices(ShownIndices::Wish wish) {
  if (wish.count <= wish.most) return runOfIndices(0, wish.count);
  std::vector<uint64_t>& touched = wish.touched;
  if (touched.empty()) touched = {0};
  std::ranges::sort(touched);
  touched.erase(std::ranges::unique(touched).begin(), touched.end());

  if (touched.size() > wish.most) {
    // Of patches that lie far apart, one whole patch says more than pieces of several.
    const auto isFar = [&](uint64_t index) {
      return std::max(index, wish.centre) - std::min(index, wish.centre) >= wish.most;
    };
    if (touched.size() - std::ranges::count_if(touched, isFar) >= kSmallestPatch) std::erase_if(touched, isFar);
  }

  const uint64_t span = touched.back() - touched.front() + 1;
  if (span <= wish.most) {
    const uint64_t length = std::max(span, std::min(wish.least, wish.most));
    // A start that is a multiple of the length stays put while a loop walks through the run.
    uint64_t first = touched.front() / length * length;
    if (first + length <= touched.back()) first = touched.front();
    return runOfIndices(std::min(first, wish.count - length), length);
  }
  if (touched.size() <= wish.most) return touched;
  const auto most = static_cast<ptrdiff_t>(wish.most);
  const ptrdiff_t centre = std::ranges::lower_bound(touched, wish.centre) - touched.begin();
  const auto first = touched.begin() + std::min(centre / most * most, std::ssize(touched) - most);
  return {first, first + most};
}

}  // namespace

ShownIndices::ShownIndices(Wish wish) {
  const uint64_t group = wish.group;
  const uint64_t count = wish.count;
  indices_ = chooseIndices(std::move(wish));
  isWhole_ = indices_.size() == count;
  positions_.reserve(indices_.size());
  double next = 0;
  for (size_t slot = 0; slot < indices_.size(); ++slot) {
    if (slot > 0 && indices_[slot] != indices_[slot - 1] + 1) {
      next += kGapAtSkip;
    } else if (slot > 0 && group > 1 && indices_[slot] % group == 0) {
      next += kGapBetweenGroups;
    }
    positions_.push_back(next++);
  }
}

std::optional<double> ShownIndices::positionOf(uint64_t index) const {
  const auto found = std::ranges::lower_bound(indices_, index);
  if (found == indices_.end() || *found != index) return std::nullopt;
  return positions_[found - indices_.begin()];
}

std::optional<uint64_t> ShownIndices::indexAt(double position) const {
  const ptrdiff_t after = std::ranges::upper_bound(positions_, position) - positions_.begin();
  if (after == 0 || position >= positions_[after - 1] + 1) return std::nullopt;
  return indices_[after - 1];
}

}  // namespace warpdial::ui
