#include "ui/shell/theme.h"

#include <QWidget>
#include <algorithm>
#include <array>
#include <cmath>

namespace warpdial::ui {
namespace {

QColor between(const QColor& from, const QColor& to, double share) {
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(from.rgb()), channel(to.rgb()), share));
  };
  return {mix(qRed), mix(qGreen), mix(qBlue)};
}

}  // namespace

// After Paul Tol's "muted" scheme, ordered so that light and dark alternate. On dark paper the darkest are lifted.
QColor Theme::ofWarp(unsigned warp) const {
  constexpr std::array<QRgb, kWarpColours> kOnLight{0x88CCEE, 0x332288, 0xDDCC77, 0x117733,
                                                    0xE79AA6, 0x882255, 0x6CC3B4, 0x6B6B1F};
  constexpr std::array<QRgb, kWarpColours> kOnDark{0x88CCEE, 0x5B4BC4, 0xDDCC77, 0x1B8540,
                                                   0xE79AA6, 0xA83370, 0x6CC3B4, 0x77772A};
  if (isDark) return {kOnDark[warp % kWarpColours]};
  return {kOnLight[warp % kWarpColours]};
}

// Stretches of viridis, with one stop for each doubling.
QColor Theme::ofCost(double times) const {
  constexpr std::array<QRgb, 6> kOnLight{0x7AD151, 0x2FB47C, 0x228C8D, 0x33638D, 0x453781, 0x440154};
  constexpr std::array<QRgb, 6> kOnDark{0x39568C, 0x287D8E, 0x1FA187, 0x4AC16D, 0xA0DA39, 0xFDE725};
  const auto& stops = isDark ? kOnDark : kOnLight;
  double position = 0;
  if (times > 1) position = std::min(std::log2(times), 5.0);
  const auto below = std::min<size_t>(static_cast<size_t>(position), stops.size() - 2);
  return between(stops[below], stops[below + 1], position - static_cast<double>(below));
}

QColor Theme::ofSpeed(double share) const {
  // The light end of the cost scale is its top on dark paper, and its bottom on light paper.
  if (isDark) return ofCost(std::exp2(5 * share));
  return ofCost(std::exp2(5 * (1 - share)));
}

QColor Theme::faded(const QColor& colour, double strength) const { return between(paper, colour, strength); }

const Theme& themeOf(const QWidget& widget) {
  if (widget.palette().color(QPalette::Active, QPalette::Base).lightness() < 128) return kDarkTheme;
  return kLightTheme;
}

QColor textOn(const QColor& background) {
  if (qGray(background.rgb()) > 125) return kLightTheme.ink;
  return kLightTheme.paper;
}

}  // namespace warpdial::ui
