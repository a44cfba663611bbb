#include "ui/colours.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace warpdial::ui::colours {

// Paul Tol's "muted" scheme, ordered so that light and dark alternate.
QColor ofWarp(unsigned warp) {
  constexpr std::array<QRgb, kWarpColours> kColours{0x88CCEE, 0x332288, 0xDDCC77, 0x117733,
                                                    0xCC6677, 0x44AA99, 0x882255, 0x999933};
  return {kColours[warp % kWarpColours]};
}

// Viridis, from its green to its dark end: one stop for each doubling.
QColor ofCost(double times) {
  constexpr std::array<QRgb, 6> kStops{0x7AD151, 0x2FB47C, 0x228C8D, 0x33638D, 0x453781, 0x440154};
  const double position = std::clamp(std::log2(times), 0.0, 5.0);
  const auto below = std::min<size_t>(static_cast<size_t>(position), kStops.size() - 2);
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(kStops[below]), channel(kStops[below + 1]), position - static_cast<double>(below)));
  };
  return {mix(qRed), mix(qGreen), mix(qBlue)};
}

QColor textOn(const QColor& background) { return qGray(background.rgb()) > 125 ? kInk : kPaper; }

}  // namespace warpdial::ui::colours
