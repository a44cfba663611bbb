// The models run under a QCoreApplication, with no widget and no display.
#include <gtest/gtest.h>

#include <QCoreApplication>
#include <QTemporaryDir>

#include "engine/platform/system.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // The user's own kernels and unsaved edits must neither be read nor changed.
  const QTemporaryDir home;
  qputenv("XDG_DATA_HOME", home.path().toLocal8Bit());
  qunsetenv("WARPDIAL_KERNELS");
  const QCoreApplication application(argc, argv);
  warpdial::useNeutralNumbers();
  return RUN_ALL_TESTS();
}
