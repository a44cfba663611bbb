#include "app/qt_start.h"

#include "ui/main_window.h"

namespace warpdial::app {

/// Qt keeps a reference to the arguments, and must not act on ours.
std::unique_ptr<QApplication> startQt() {
  static std::string name = "warpdial";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  auto application = std::make_unique<QApplication>(count, arguments.data());
  QApplication::setApplicationVersion(WARPDIAL_VERSION);
  ui::setUpApplication();
  return application;
}

std::unique_ptr<QApplication> startQtOffScreen() {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "default.warning=false");  // Qt's remarks on a missing desktop session do not apply.
  // A desktop's theme would look for a display, and its scale has nothing to do with a file's.
  for (const char* variable : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI"})
    qunsetenv(variable);
  return startQt();
}

}  // namespace warpdial::app
