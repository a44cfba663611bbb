#include "ui/shell/theme.h"

#include <QWidget>
#include <algorithm>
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

QColor Theme::ofWarp(unsigned warp) const {
  const double strength = warp % kWarpColours == 0 ? 0.18 : 0.34;
  return faded(accent, isDark ? strength + 0.1 : strength);
}

QColor Theme::ofBank(unsigned bank) const {
  const double share = bank / 31.0;
  if (isDark) return between(rgb(0x29303D), rgb(0x6F798C), share);
  return between(rgb(0xE9EDF6), rgb(0x8C95A5), share);
}

QColor Theme::ofCost(double times) const {
  if (times <= 1) return accent;
  const double doublings = std::min(std::log2(times), 5.0);
  return faded(bad, 0.375 + doublings / 8);
}

QColor Theme::ofSpeed(double share) const { return faded(accent, 0.12 + 0.88 * std::clamp(share, 0.0, 1.0)); }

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
