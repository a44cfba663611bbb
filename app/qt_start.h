// Starts Qt, for the window or for pictures that need no display.
#pragma once

#include <QApplication>
#include <memory>

namespace warpdial::app {

std::unique_ptr<QApplication> startQt();
std::unique_ptr<QApplication> startQtOffScreen();

}  // namespace warpdial::app
