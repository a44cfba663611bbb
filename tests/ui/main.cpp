#include <gtest/gtest.h>

#include <QApplication>
#include <QTemporaryDir>

#include "ui/main_window.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // The user's own settings, kernels and wheels must neither be read nor changed.
  const QTemporaryDir home;
  qputenv("XDG_CONFIG_HOME", home.filePath("config").toLocal8Bit());
  qputenv("XDG_DATA_HOME", home.filePath("data").toLocal8Bit());
  qunsetenv("WARPDIAL_KERNELS");
  const QApplication application(argc, argv);
  warpdial::ui::setUpApplication();
  return RUN_ALL_TESTS();
}
