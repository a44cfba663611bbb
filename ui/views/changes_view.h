// Every count of the pinned run beside that of the present one, as a table.
#pragma once

#include "ui/model/count_changes.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class ChangesView : public Figure {
 public:
  explicit ChangesView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::vector<QPointF> cursorStops() const override;
  std::string provenance() const override;
  std::string screenFooter() const override { return {}; }
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// The axes' units are pixels across and rows down. Row 0 is the heading.
  struct Columns {
    TextStyle style{};  ///< Before it is scaled with the figure.
    // The right edges.
    double before = 0;
    double after = 0;
    double change = 0;
    double changeWidth = 0;
  };

  QString whyNoTable() const;
  QString describeRuns() const;
  int fitRows(int height);
  Columns fitColumns(int width, int rowHeight);
  void addRow(const CountChange& change, double row, const Columns& columns);
  QString describeHiddenRows() const;
  bool scrollBy(int rows);

  std::vector<CountChange> changes_;
  int firstRow_ = 0;
  int shownRows_ = 0;
  int wheelAngle_ = 0;  ///< What the wheel has turned that is not yet a whole row.
  Lettering lettering_;
};

}  // namespace warpdial::ui
