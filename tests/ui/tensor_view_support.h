// What the tests of the fragment, swizzle and pipeline views share.
#pragma once

#include "tests/support/support.h"
#include "ui/plot/figure.h"
#include "ui/views/view_table.h"

namespace warpdial::testing {

inline std::unique_ptr<ui::Figure> tensorFigure(std::string_view view, const ui::Scene& scene,
                                                QSize size = {820, 520}) {
  auto figure = ui::View(view).makeFigure({});
  figure->resize(size);
  figure->setViewport(QRect(QPoint(), size));
  figure->present(scene);
  return figure;
}

/// The tooltip of each cell.
inline Strings tipsOf(const ui::Figure& figure) {
  Strings tips;
  tips.reserve(figure.cells().size());
  for (const ui::Cell& cell : figure.cells()) tips.push_back(figure.tooltipAt(cell.area.center()).toStdString());
  return tips;
}

}  // namespace warpdial::testing
