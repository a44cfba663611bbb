#include "engine/fix/layouts.h"

#include <map>

#include "engine/analysis/banks.h"

namespace warpdial::fix {
namespace {

constexpr uint64_t kRowOfBanks = uint64_t{kBanks} * kWordBytes;
constexpr size_t kMostRequests = 96;  // Of each access.

/// Replays the traced requests of one shared array in other layouts.
class LayoutCost {
 public:
  LayoutCost(const TraceReport& trace, int region, const ArrayShape& shape)
      : base_(trace.regions[region].base), size_(shape.elementBytes) {
    for (const AccessSummary& access : trace.accesses) {
      if (access.site.region == region && !access.kept.empty()) accesses_.push_back(&access);
    }
  }

  /// How many elements must stay together: those of the widest access in the source or, with `merged`, of the widest
  /// that ptxas merged.
  uint64_t group(bool merged) const {
    uint64_t bytes = kWordBytes;
    for (const AccessSummary* access : accesses_) {
      uint64_t width = access->site.writtenBytes;
      if (merged || width == 0) width = access->site.bytes;
      bytes = std::max(bytes, width);
    }
    return std::bit_ceil(divideUp(bytes, size_));
  }

  /// Distances between neighbouring lanes: a hand-flattened array's rows are among them.
  std::set<uint64_t> strides() const {
    std::set<uint64_t> found;
    for (const AccessSummary* access : accesses_) {
      const LaneAddresses& addresses = access->kept.front().request.addresses;
      if (const uint64_t stride = (addresses[1] - addresses[0]) / size_; stride >= 2 && stride < (1 << 16))
        found.insert(stride);
    }
    return found;
  }

  double wavefronts(const Layout& layout) const {
    double total = 0;
    for (const AccessSummary* access : accesses_) {
      const Site& site = access->site;
      const uint64_t shift = layout.padding != 0 ? layout.padding : layout.group;
      const uint64_t unit = shift * size_;
      const bool splits = site.writtenBytes != 0 && layout.row != 1 && unit % site.bytes != 0;
      Site part = site;
      if (splits) part.bytes = site.writtenBytes;
      const size_t count = std::min(access->kept.size(), kMostRequests);
      uint64_t sum = 0;
      for (size_t i = 0; i < count; ++i) {
        Request request = access->kept[i * access->kept.size() / count].request;
        for (uint64_t& address : request.addresses)
          address = base_ + layout.place((address - base_) / size_) * size_ + (address - base_) % size_;
        sum += uint64_t{analyseBanks(request, part).wavefronts} * (site.bytes / part.bytes);
      }
      total += static_cast<double>(sum) * static_cast<double>(access->requests) / static_cast<double>(count);
    }
    return total;
  }

 private:
  uint64_t base_;
  uint64_t size_;
  std::vector<const AccessSummary*> accesses_;
};

}  // namespace

std::vector<Layout> promisingLayouts(const TraceReport& trace, int region, const ArrayShape& shape) {
  const LayoutCost cost(trace, region, shape);
  const uint64_t across = std::max<uint64_t>(1, kRowOfBanks / shape.elementBytes);
  std::set<uint64_t> rows = cost.strides();
  rows.insert({across, 2 * across, 4 * across});
  if (shape.row) rows = {*shape.row};

  // For each kind and group: the fewest wavefronts, and then the least room, or the simplest.
  std::map<std::pair<bool, uint64_t>, std::pair<std::pair<double, double>, Layout>> best;
  const double before = cost.wavefronts({});
  const auto consider = [&](const Layout& layout) {
    const std::pair score(cost.wavefronts(layout),
                          static_cast<double>(layout.padding) / static_cast<double>(layout.row) +
                              static_cast<double>(layout.patterns * layout.rowsAlike));
    if (score.first >= before) return;
    auto& kept = best.try_emplace({layout.padding == 0, layout.group}, score, layout).first->second;
    if (score < kept.first) kept = {score, layout};
  };
  for (const uint64_t group : std::set{cost.group(/*merged=*/false), cost.group(/*merged=*/true)}) {
    for (const uint64_t row : rows) {
      for (uint64_t padding = group; padding < across + group && (shape.row || row % group == 0); padding += group)
        consider({.row = row, .padding = padding, .group = group});
      for (uint64_t patterns = 2; patterns * group <= across && row % (patterns * group) == 0; patterns *= 2) {
        for (uint64_t alike = 1; alike <= 16; alike *= 2)
          consider({.row = row, .group = group, .patterns = patterns, .rowsAlike = alike});
      }
    }
  }
  std::vector<Layout> layouts;
  layouts.reserve(best.size());
  for (const auto& [kind, entry] : best) layouts.push_back(entry.second);
  return layouts;
}

}  // namespace warpdial::fix
