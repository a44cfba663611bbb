#include "ui/step/thread_table.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"
#include "ui/step/thread_rows.h"

namespace warpdial::ui {
namespace {

constexpr int kThreadRowHeight = 23;
constexpr int kThreadCellMargin = 7;
constexpr int kWidestThreadColumn = 220;
constexpr int kCrossWidth = 14;

bool isWatch(const debug::ThreadTable::Column* column) {
  return column != nullptr && column->kind == debug::ThreadTable::Kind::Watch;
}

void drawRightAligned(QPainter& painter, const QRect& cell, const QString& text) {
  const QRect room = cell.adjusted(0, 0, -zoomed(kThreadCellMargin), 0);
  painter.drawText(room, Qt::AlignRight | Qt::AlignVCenter,
                   elideValue(painter.fontMetrics(), text, room.width() - zoomed(4)));
}

/// The paper and the ink of a thread's row.
void startRow(QPainter& painter, const QRect& cell, const ThreadTableView& table, int row) {
  const Theme& theme = themeOf(table);
  painter.fillRect(cell, table.isChosen(row) ? theme.accentPaper : theme.paper);
  painter.setFont(fontOf(TextSize::Code));
  painter.setPen(table.rows().runs(row) ? theme.ink : theme.faded(theme.muted, 0.85));
}

class ThreadCell : public QStyledItemDelegate {
 public:
  explicit ThreadCell(ThreadTableView* table) : QStyledItemDelegate(table), table_(table) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    startRow(*painter, option.rect, *table_, index.row());
    const debug::Value* value = table_->rows().valueAt(index);
    if (index.column() > 0 && (value == nullptr || value->isAbsent())) {
      painter->setFont(fontOf(TextSize::Small));
      painter->setPen(themeOf(*table_).muted);
    }
    // At the table's edge, a value has only the part of its cell that is in sight.
    drawRightAligned(
        *painter, option.rect & table_->viewport()->rect().adjusted(0, -option.rect.height(), 0, option.rect.height()),
        index.data().toString());
  }

 private:
  ThreadTableView* table_;
};

class ThreadHeader : public QHeaderView {
 public:
  ThreadHeader(Qt::Orientation orientation, ThreadTableView* table) : QHeaderView(orientation, table), table_(table) {
    setSectionsClickable(true);
    setSectionResizeMode(QHeaderView::Fixed);
    setMinimumSectionSize(1);
  }

  /// Qt's own would measure a thousand rows.
  QSize sizeHint() const override { return minimumSize(); }

 protected:
  /// The style would rule the room below the last thread as if it were a title.
  void paintEvent(QPaintEvent* event) override {
    QHeaderView::paintEvent(event);
    if (orientation() == Qt::Vertical)
      QPainter(viewport()).fillRect(0, length() - offset(), width(), height(), themeOf(*table_).paper);
  }

  void paintSection(QPainter* painter, const QRect& cell, int section) const override {
    const QString text = model()->headerData(section, orientation()).toString();
    if (orientation() == Qt::Vertical) {
      startRow(*painter, cell, *table_, section);
      drawRightAligned(*painter, cell, text);
      return;
    }
    const Theme& theme = themeOf(*table_);
    const auto* column = table_->rows().columnAt(section);
    painter->fillRect(cell, theme.paper);
    painter->fillRect(cell.left(), cell.bottom(), cell.width(), 1, theme.edge);
    painter->setFont(fontOf(column == nullptr ? TextSize::Small : TextSize::Code));
    painter->setPen(theme.muted);
    if (!isWatch(column)) {
      drawRightAligned(*painter, cell, text);
      return;
    }
    drawRightAligned(*painter, cell, "×");
    painter->setPen(column->problem.empty() ? theme.accent : theme.bad);
    drawRightAligned(*painter, cell.adjusted(0, 0, -zoomed(kCrossWidth), 0), text);
  }

 private:
  ThreadTableView* table_;
};

/// The title of the threads' names, which stay in sight as the values scroll.
class ThreadCorner : public QWidget {
 public:
  using QWidget::QWidget;

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), themeOf(*this).paper);
    painter.fillRect(0, height() - 1, width(), 1, themeOf(*this).edge);
    painter.setFont(fontOf(TextSize::Small));
    painter.setPen(themeOf(*this).muted);
    drawRightAligned(painter, rect(), "thread");
  }
};

}  // namespace

ThreadTableView::ThreadTableView(DebugModel& debug)
    : debug_(&debug), rows_(new ThreadRows(this)), corner_(new ThreadCorner(this)) {
  setObjectName("threads");
  setAccessibleName("The block's threads and their values");
  setHorizontalHeader(new ThreadHeader(Qt::Horizontal, this));
  setVerticalHeader(new ThreadHeader(Qt::Vertical, this));
  setItemDelegate(new ThreadCell(this));
  QTableView::setModel(rows_);
  setFrameShape(QFrame::NoFrame);
  setShowGrid(false);
  setCornerButtonEnabled(false);
  setSelectionMode(QAbstractItemView::NoSelection);
  setTabKeyNavigation(false);
  setAutoScroll(false);
  setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  setVerticalScrollMode(QAbstractItemView::ScrollPerItem);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &ThreadTableView::noteRowsInSight);
  connect(horizontalScrollBar(), &QScrollBar::valueChanged, viewport(), qOverload<>(&QWidget::update));
  connect(verticalHeader(), &QHeaderView::sectionPressed, this, [this](int row) { debug_->chooseThread(row); });
  connect(horizontalHeader(), &QHeaderView::sectionClicked, this, &ThreadTableView::clickHeader);
  showFrame(nullptr);
}

void ThreadTableView::showFrame(std::shared_ptr<const debug::StepFrame> frame) {
  const QScopedValueRollback following(isFollowing_, true);
  const bool hasFrame = frame != nullptr;
  const bool hadFrame = rows_->frame() != nullptr;
  rows_->showFrame(std::move(frame));
  for (QWidget* title : std::initializer_list<QWidget*>{horizontalHeader(), verticalHeader(), corner_})
    title->setVisible(hasFrame);
  if (hasFrame && !hadFrame) {
    widths_.clear();
    followedRow_ = -1;
    fitRows();
  }
  if (hasFrame) {
    followChosenThread();
    fitColumns();
  }
  viewport()->update();
  verticalHeader()->viewport()->update();
}

void ThreadTableView::fitRows() {
  verticalHeader()->setDefaultSectionSize(zoomed(kThreadRowHeight));
  horizontalHeader()->setFixedHeight(zoomed(kThreadRowHeight));
  const QString last = rows_->headerData(rows_->rowCount() - 1, Qt::Vertical, Qt::DisplayRole).toString();
  const int text = std::max(QFontMetrics(fontOf(TextSize::Code)).horizontalAdvance(last),
                            QFontMetrics(fontOf(TextSize::Small)).horizontalAdvance("thread"));
  verticalHeader()->setFixedWidth(text + zoomed(2 * kThreadCellMargin));
  updateGeometries();
}

void ThreadTableView::fitColumns() {
  const QFontMetricsF code(fontOf(TextSize::Code));
  const QFontMetricsF small(fontOf(TextSize::Small));
  const double letter = code.horizontalAdvance('0');
  const int end = std::min(rows_->rowCount(), firstRowInSight() + rowsInSight());
  for (int column = 0; column < rows_->columnCount(); ++column) {
    const QString title = rows_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    double text = letter * static_cast<double>(std::max<qsizetype>(title.size(), column == 0 ? 5 : 3));
    if (isWatch(rows_->columnAt(column))) text += zoomed(kCrossWidth);
    double absence = 0;
    for (int row = firstRowInSight(); row < end; ++row) {
      const QModelIndex cell = rows_->index(row, column);
      const debug::Value* value = rows_->valueAt(cell);
      if (column > 0 && (value == nullptr || value->isAbsent())) {
        absence = std::max(absence, small.horizontalAdvance(cell.data().toString()));
      } else {
        text = std::max(text, letter * static_cast<double>(cell.data().toString().size()));
      }
    }
    int& kept = widths_[title];
    kept = std::max(kept, qCeil(text));
    const int width = std::max(kept, qCeil(absence)) + zoomed(2 * kThreadCellMargin);
    setColumnWidth(column, std::min(width, zoomed(kWidestThreadColumn)));
  }
}

int ThreadTableView::rowsInSight() const { return viewport()->height() / zoomed(kThreadRowHeight) + 1; }

void ThreadTableView::followChosenThread() {
  const int row = std::min(static_cast<int>(debug_->chosenThread()), rows_->rowCount() - 1);
  if (currentIndex().row() != row) setCurrentIndex(rows_->index(row, 0));
  if (std::exchange(followedRow_, row) == row) return;
  const int first = firstRowInSight();
  const int whole = std::max(1, rowsInSight() - 1);
  if (row == first - 1) {
    verticalScrollBar()->setValue(row);
  } else if (row == first + whole) {
    verticalScrollBar()->setValue(first + 1);
  } else if (row < first || row > first + whole) {
    verticalScrollBar()->setValue(row - whole / 2);
  }
}

void ThreadTableView::noteRowsInSight() {
  if (rows_->rowCount() == 0) return;
  debug_->setThreadsInSight(verticalScrollBar()->value(), rowsInSight());
  if (!isFollowing_) fitColumns();
}

void ThreadTableView::clickHeader(int section) {
  const debug::ThreadTable::Column* column = rows_->columnAt(section);
  if (isWatch(column)) {
    debug_->removeWatch(column->expression);
  } else if (column != nullptr) {
    debug_->addWatch(column->expression);
  }
}

void ThreadTableView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTableView::currentChanged(current, previous);
  if (!isFollowing_ && current.isValid() && !isChosen(current.row())) debug_->chooseThread(current.row());
}

void ThreadTableView::updateGeometries() {
  QTableView::updateGeometries();
  corner_->setGeometry(0, 0, verticalHeader()->width(), horizontalHeader()->height());
  corner_->raise();
  if (rows_->rowCount() > 0) debug_->setThreadsInSight(verticalScrollBar()->value(), rowsInSight());
}

void ThreadTableView::changeEvent(QEvent* event) {
  QTableView::changeEvent(event);
  if (event->type() != QEvent::FontChange || rows_->frame() == nullptr) return;
  widths_.clear();
  fitRows();
  fitColumns();
}

void ThreadTableView::paintEvent(QPaintEvent* event) {
  if (rows_->frame() != nullptr) {
    // The chosen row runs on past the last column.
    const int row = static_cast<int>(debug_->chosenThread());
    QPainter(viewport())
        .fillRect(0, rowViewportPosition(row), viewport()->width(), rowHeight(row), themeOf(*this).accentPaper);
    QTableView::paintEvent(event);
    return;
  }
  QPainter painter(viewport());
  painter.setPen(themeOf(*this).muted);
  painter.drawText(viewport()->rect().adjusted(kPadding, 0, -kPadding, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   qs(debug_->status()));
}

}  // namespace warpdial::ui
