// What the window's tests share.
#pragma once

#include "benchmarks/window_driver.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"
#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"
#include "ui/views/bandwidth_view.h"

namespace warpdial::testing {

inline Device recordings() { return openDevice({.id = "h100"}); }
inline Device standIn() { return deviceOf(std::make_shared<TracedGpu>()); }

/// Presses that button of the question that `action` leads to, and notes what it asked.
inline bool answering(QMessageBox::StandardButton button, const std::function<bool()>& action,
                      std::string* asked = nullptr) {
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, [button, asked] {
    auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (box != nullptr && asked != nullptr) *asked = box->text().toStdString();
    if (box != nullptr) box->button(button)->click();
  });
  timer.start(0);
  return action();
}

inline std::string titleOf(ui::WindowDriver& driver, ui::View view) {
  return driver.figure(view).title().toStdString();
}
inline std::string summaryOf(ui::WindowDriver& driver, ui::View view) {
  return driver.figure(view).summary().toStdString();
}
inline ui::BandwidthView& bandwidthOf(ui::WindowDriver& driver) {
  return dynamic_cast<ui::BandwidthView&>(driver.figure(ui::View("bandwidth")));
}

inline std::vector<QRectF> cellsWhere(const ui::Figure& figure, const std::function<bool(const ui::Cell&)>& test) {
  std::vector<QRectF> areas;
  for (const ui::Cell& cell : figure.cells()) {
    if (test(cell)) areas.push_back(cell.area);
  }
  return areas;
}

inline std::vector<QRectF> filledWith(const ui::Figure& figure, QColor fill) {
  return cellsWhere(figure, [&](const ui::Cell& cell) { return cell.fill == fill; });
}

}  // namespace warpdial::testing
