#include "ui/shell/appearance.h"

#include <QApplication>
#include <QToolTip>
#include "ui/shell/preferences.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

QPalette paletteOf(const Theme& theme) {
  QPalette palette(theme.paper, theme.paper);
  palette.setColor(QPalette::Base, theme.paper);
  palette.setColor(QPalette::AlternateBase, theme.empty);
  palette.setColor(QPalette::ToolTipBase, theme.paper);
  for (const auto role : {QPalette::Mid, QPalette::Dark}) palette.setColor(role, theme.rule);
  palette.setColor(QPalette::Highlight, theme.accent);
  palette.setColor(QPalette::HighlightedText, textOn(theme.accent));
  for (const auto role : {QPalette::Link, QPalette::LinkVisited}) palette.setColor(role, theme.accent);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.ink);
    palette.setColor(QPalette::Disabled, role, theme.faded(theme.ink, 0.45));
  }
  palette.setColor(QPalette::Disabled, QPalette::Highlight, theme.rule);
  return palette;
}

const Theme& themeOfPalette(const QPalette& palette) {
  if (palette.color(QPalette::Active, QPalette::Base).lightness() < 128) return kDarkTheme;
  return kLightTheme;
}

void applyTheme(ThemeChoice choice) {
  switch (choice) {
    // An empty palette leaves the choice to the system, and follows it as it changes: see Style::polish.
    case ThemeChoice::System: QApplication::setPalette(QPalette()); break;
    case ThemeChoice::Light: QApplication::setPalette(paletteOf(kLightTheme)); break;
    case ThemeChoice::Dark: QApplication::setPalette(paletteOf(kDarkTheme)); break;
  }
  QToolTip::setPalette(QApplication::palette());
}

void applyRememberedTheme() {
  if (const auto theme = kThemeNames.find(Preferences(true).get(Preference::Theme).toString().toStdString()))
    applyTheme(*theme);
}

}  // namespace warpdial::ui
