#include "ui/files/launch_table.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QToolTip>

#include "ui/model/qt_text.h"
#include "ui/shell/verdict_colours.h"

namespace warpdial::ui {
namespace {

/// In a run with no more launches than this, every kernel starts open.
constexpr uint64_t kFewLaunches = 8;

/// It adds a dot in the verdict's colour, and a bar under each share.
class LaunchPainter : public QStyledItemDelegate {
 public:
  LaunchPainter(const LaunchRows& rows, QWidget* table) : QStyledItemDelegate(table), rows_(&rows) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& place) const override {
    return QStyledItemDelegate::sizeHint(option, place) + QSize(12, 6);
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& place) const override {
    QStyledItemDelegate::paint(painter, option, place);
    const Theme& theme = themeOf(*option.widget);
    if (const auto share = rows_->shareAt(place); share && place.column() == LaunchRows::Share) {
      const QRect room = option.rect.adjusted(16, option.rect.height() - 3, -3, -1);
      const int width = qRound(*share * room.width());
      const bool isSelected = option.state.testFlag(QStyle::State_Selected);
      painter->fillRect(room.right() + 1 - width, room.top(), width, room.height(),
                        isSelected ? option.palette.highlightedText().color() : theme.accent);
    }
    if (place.column() != LaunchRows::Verdict) return;
    const VerdictText verdict = rows_->verdictAt(place);
    if (!verdict.verdict) return;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(theme.paper);
    painter->setBrush(inkOf(toneOfVerdict(verdict), theme));
    painter->drawEllipse(QPointF(option.rect.left() + 15, option.rect.center().y() + 1), 5, 5);
    painter->restore();
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& place) const override {
    QStyledItemDelegate::initStyleOption(option, place);
    if (place.column() == LaunchRows::Verdict) {
      option->features |= QStyleOptionViewItem::HasDecoration;  // This leaves room for the dot.
      option->decorationSize = QSize(16, 10);
    }
    const LaunchRecord* launch = rows_->launchAt(place);
    const bool opens = launch != nullptr ? launch->kept.has_value() : !place.parent().isValid();
    if (!opens) option->palette.setColor(QPalette::Text, themeOf(*qobject_cast<QWidget*>(parent())).muted);
  }

 private:
  const LaunchRows* rows_;
};

}  // namespace

LaunchTable::LaunchTable(ProgramModel& program) : program_(&program), rows_(new LaunchRows(this)) {
  setObjectName("launches");
  setAccessibleName("Launches");
  setModel(rows_);
  setItemDelegate(new LaunchPainter(*rows_, this));
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setExpandsOnDoubleClick(false);
  setTextElideMode(Qt::ElideMiddle);
  setIndentation(16);
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
  header()->setMinimumSectionSize(fontMetrics().horizontalAdvance("Share") + 24);
  header()->setSectionsClickable(true);
  header()->setResizeContentsPrecision(50);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(LaunchRows::Name, QHeaderView::Stretch);

  // The rows change several times a second during a run, and a press and its release may not find the same one.
  connect(this, &QTreeView::pressed, this, [this](const QModelIndex& place) {
    if (QApplication::mouseButtons() != Qt::RightButton) choose(place);
  });
  connect(this, &QTreeView::expanded, this, [this](const QModelIndex& row) { opened_[rows_->kernelAt(row)] = true; });
  connect(this, &QTreeView::collapsed, this, [this](const QModelIndex& row) { opened_[rows_->kernelAt(row)] = false; });
  connect(header(), &QHeaderView::sectionClicked, this, [this](int column) {
    const auto order = column == LaunchRows::Name ? LaunchRows::Order::AsLaunched : LaunchRows::Order::ByTime;
    changeRows([&] { rows_->setOrder(order); });
  });
  connect(&program, &ProgramModel::changed, this, [this] {
    if (marked_ != program_->shownLaunch()) markShownLaunch();
  });
}

void LaunchTable::showRun() {
  const auto old = std::exchange(run_, program_->run());
  const bool hasNoNews = old && run_ && old->launches == run_->launches && old->launchCount == run_->launchCount;
  if (old == run_ || (hasNoNews && program_->isRunning())) return;
  if (!run_) opened_.clear();
  changeRows([this] { rows_->setRun(run_, program_->isSavedRun()); });
}

void LaunchTable::changeRows(const std::function<void()>& change) {
  const int scrolled = verticalScrollBar()->value();
  change();
  const QSignalBlocker quiet(this);
  for (int row = 0; row < rows_->rowCount({}); ++row) {
    const QModelIndex place = rows_->index(row, LaunchRows::Name, {});
    const auto chosen = opened_.find(rows_->kernelAt(place));
    setExpanded(place, chosen != opened_.end() ? chosen->second : run_->launchCount <= kFewLaunches);
  }
  markShownLaunch();
  executeDelayedItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

/// The row of a kernel that is closed stands for its launch.
void LaunchTable::markShownLaunch() {
  marked_ = program_->shownLaunch();
  QModelIndex place;
  if (marked_) place = rows_->placeOf(*marked_);
  if (place.parent().isValid() && !isExpanded(place.parent())) place = place.parent();
  setCurrentIndex(place);
}

int LaunchTable::wholeHeight() const {
  int rows = 0;
  for (int row = 0; row < rows_->rowCount({}); ++row) {
    const QModelIndex place = rows_->index(row, LaunchRows::Name, {});
    rows += 1 + (isExpanded(place) ? rows_->rowCount(place) : 0);
  }
  return header()->sizeHint().height() + 2 * frameWidth() + rows * std::max(sizeHintForRow(0), 0) + 2;
}

void LaunchTable::choose(const QModelIndex& place) {
  if (const LaunchRecord* launch = rows_->launchAt(place)) {
    program_->pick(launch->index);
  } else if (place.isValid()) {
    const QModelIndex row = place.siblingAtColumn(LaunchRows::Name);
    setExpanded(row, !isExpanded(row));
  }
}

void LaunchTable::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || event->key() == Qt::Key_Space) {
    choose(currentIndex());
  } else {
    QTreeView::keyPressEvent(event);
  }
}

bool LaunchTable::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QTreeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QModelIndex place = indexAt(help->pos());
  std::string text;
  if (place.isValid()) text = fmt::format("{:.600}", rows_->kernelAt(place));
  if (const LaunchRecord* launch = rows_->launchAt(place))
    text = describeLaunchRecord(*launch, timeOriginOf(*run_, program_->isSavedRun()));
  QToolTip::showText(help->globalPos(), plainTip(qs(text)), this);
  return true;
}

}  // namespace warpdial::ui
