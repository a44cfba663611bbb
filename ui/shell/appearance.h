// The whole application's palette and size of type.
#pragma once

#include "engine/base/text.h"

namespace warpdial::ui {

enum class ThemeChoice : uint8_t { System, Light, Dark };
constexpr Names<ThemeChoice, 3> kThemeNames{{"system", "light", "dark"}};

void applyTheme(ThemeChoice choice);
/// Applies the theme that was last chosen in any window. That is cheapest before a window is made.
void applyRememberedTheme();

constexpr double kPresentationZoom = 1.4;

}  // namespace warpdial::ui
