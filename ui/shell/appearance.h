// The whole application's palette.
#pragma once

#include <QPalette>

#include "engine/base/text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

enum class ThemeChoice : uint8_t { System, Light, Dark };
constexpr Names<ThemeChoice, 3> kThemeNames{{"system", "light", "dark"}};

QPalette paletteOf(const Theme& theme);
/// The light theme for a light palette, and the dark one for a dark.
const Theme& themeOfPalette(const QPalette& palette);

void applyTheme(ThemeChoice choice);
/// Applies the theme that was last chosen in any window. That is cheapest before a window is made.
void applyRememberedTheme();

constexpr double kPresentationZoom = 1.3;

}  // namespace warpdial::ui
