#include <gtest/gtest.h>

#include <QApplication>

#include "ui/main_window.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  warpdial::ui::setUpApplication();
  return RUN_ALL_TESTS();
}
