#include <QApplication>
#include <cstdio>

#include "benchmarks/benchmarks.h"
#include "engine/base/platform.h"
#include "ui/main_window.h"

int main(int argc, char** argv) {
  using namespace warpdial;
  const std::string_view part = argc == 2 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && part != "window" && part != "kernels" && part != "start")) {
    std::fputs("usage: warpdial-bench [window | kernels]\n", stderr);
    return 2;
  }
  if (!hasDisplay()) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  ui::setUpApplication();
  try {
    if (part == "start") showFirstPictures();
    if (part.empty() || part == "window") benchmarkWindow();
    if (part.empty() || part == "kernels") benchmarkVendor();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpdial-bench: %s\n", error.what());
    return 2;
  }
  return 0;
}
