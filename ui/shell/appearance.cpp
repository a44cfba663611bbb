#include "ui/shell/appearance.h"

#include "ui/shell/preferences.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

QPalette paletteOf(const Theme& theme) {
  QColor window(0xEFEFEF);
  QColor button = window;
  QColor link = theme.accent;
  if (theme.isDark) {
    window = QColor(0x333942);
    button = QColor(0x434A55);
    link = QColor(0x7FBCF5);
  }
  QPalette palette(button, window);
  palette.setColor(QPalette::Base, theme.paper);
  palette.setColor(QPalette::AlternateBase, theme.empty);
  palette.setColor(QPalette::ToolTipBase, theme.warningPaper);
  palette.setColor(QPalette::Mid, theme.rule);
  palette.setColor(QPalette::Highlight, QColor(0x2F7FC6));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, link);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.ink);
    palette.setColor(QPalette::Disabled, role, theme.faded(theme.ink, 0.45));
  }
  palette.setColor(QPalette::Disabled, QPalette::Highlight, theme.rule);
  return palette;
}

}  // namespace

void applyTheme(ThemeChoice choice) {
  switch (choice) {
    // An empty palette leaves every colour to the system, and follows it as it changes.
    case ThemeChoice::System: QApplication::setPalette(QPalette()); break;
    case ThemeChoice::Light: QApplication::setPalette(paletteOf(kLightTheme)); break;
    case ThemeChoice::Dark: QApplication::setPalette(paletteOf(kDarkTheme)); break;
  }
}

void applyRememberedTheme() {
  if (const auto theme = kThemeNames.find(Preferences(true).get(Preference::Theme).toString().toStdString()))
    applyTheme(*theme);
}

}  // namespace warpdial::ui
