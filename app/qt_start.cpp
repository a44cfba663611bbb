#include "app/qt_start.h"

#include "app/options.h"
#include "ui/main_window.h"

namespace warpdial::app {

namespace {

/// Where none of its plugins can reach a display, Qt would abort.
void leaveIfNoDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type != QtFatalMsg) {
    std::fprintf(stderr, "%s\n", qPrintable(message));
    return;
  }
  const char* cause = "the X11 display does not answer, or Qt's xcb plugin lacks a library";
  if (qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
    cause = "the platform that QT_QPA_PLATFORM names does not start";
  } else if (qEnvironmentVariableIsEmpty("DISPLAY")) {
    cause = "there is no X11 display, and Wayland does not answer or Qt lacks its plugin, the package qt6-wayland";
  }
  std::fprintf(stderr, "warpdial: the window cannot open: %s. The commands need no display: see warpdial --help\n",
               cause);
  std::_Exit(kCannotServe);
}

}  // namespace

/// Qt keeps a reference to the arguments, and must not act on ours.
std::unique_ptr<QApplication> startQt() {
  static std::string name = "warpdial";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  const QtMessageHandler usual = qInstallMessageHandler(leaveIfNoDisplay);
  auto application = std::make_unique<QApplication>(count, arguments.data());
  qInstallMessageHandler(usual);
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
