#include "ui/views/changes_view.h"

#include "ui/model/qt_text.h"
#include "ui/model/run_differences.h"
#include "ui/model/split_scene.h"

namespace warpdial::ui {
namespace {

constexpr int kLowestRow = 18;
constexpr int kHighestRow = 27;
constexpr int kHighestSmallRow = 22;
constexpr int kColumnGap = 12;
constexpr int kPillPadding = 6;
constexpr int kWidestWithoutRules = 520;

/// The mark says better or worse where the colour cannot, as in greyscale.
QString changeText(const CountChange& change) {
  if (change.trend == Trend::Better) return qs(change.text) + " ✓";
  if (change.trend == Trend::Worse) return qs(change.text) + " ✗";
  return qs(change.text);
}

/// An estimate is named in its row, so that no one takes it for a measurement.
QString rowName(const CountChange& change) {
  const bool isTiming = change.after.unit == CountUnit::Microseconds || change.after.unit == CountUnit::Rate;
  const bool isEstimate = isTiming && (change.before.isApproximate || change.after.isApproximate);
  if (!isEstimate) return qs(change.after.name);
  const bool isMixed = change.before.value && change.after.value && change.before.basis != change.after.basis;
  return qformat("{}, {}estimated", change.after.name, isMixed ? "partly " : "");
}

std::string csvNumber(const RunCount& count) {
  if (count.unit == CountUnit::Words) return count.words;
  if (!count.value) return {};
  return fmt::format("{:.15g}", *count.value);
}

std::string csvUnit(const RunCount& count) {
  constexpr Names<CountUnit, 7> kUnits{{"", "bytes", "microseconds", "", "percent", "ways", ""}};
  if (count.unit == CountUnit::Rate && count.value) return count.words;
  return std::string(kUnits[count.unit]);
}

}  // namespace

ChangesView::ChangesView(const Look& look) : Figure(look) {
  xAxis->setVisible(false);
  yAxis->setVisible(false);
  yAxis->setRangeReversed(true);
  mainAxes()->setMinimumMargins({});
  mainCells().radius = 4;
}

QString ChangesView::whyNoTable() const {
  if (differsFromPin(scene())) return {};
  if (scene().before) return "This run is pinned. Move a slider, edit the code or choose another kernel.";
  if (scene().pin) return "Only the speed of the pinned run is known.";
  return "Pin a run, and then change something.";
}

QString ChangesView::describeRuns() const {
  std::string text = describeDifferences(differencesBetween(*scene().before, scene()));
  if (isOtherProblem(scene().before->result->plan, scene().result->plan))
    text += " · other work, so totals are not judged";
  const auto isScaled = [](const RunCount& count) {
    return count.value && count.isApproximate && count.unit != CountUnit::Microseconds && count.unit != CountUnit::Rate;
  };
  const auto hasScaled = [&](const CountChange& change) { return isScaled(change.before) || isScaled(change.after); };
  if (std::ranges::any_of(changes_, hasScaled)) text += " · ≈ is from a sample";
  return qs(text);
}

void ChangesView::build() {
  changes_.clear();
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, QWIDGETSIZE_MAX);
  if (const QString reason = whyNoTable(); !reason.isEmpty()) {
    setTexts("What changed", {});
    showInstead(reason);
    return;
  }
  changes_ = countChanges(scene());
  const auto better = std::ranges::count(changes_, Trend::Better, &CountChange::trend);
  const auto worse = std::ranges::count(changes_, Trend::Worse, &CountChange::trend);
  QString title = "What changed";
  if (better + worse > 0) title += qformat(": {} better, {} worse", better, worse);
  setTexts(title, describeRuns());
  setLegend({});

  // The table has no axes, so it takes their room too.
  const QSize room = plotArea() + QSize(scaled(48), scaled(36));
  const int rowHeight = fitRows(room.height());
  const QString hidden = describeHiddenRows();
  const int rows = 1 + shownRows_ + (hidden.isEmpty() ? 0 : 1);
  xAxis->setRange(0, room.width());
  yAxis->setRange(0, rows);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, rows * rowHeight);

  const Columns columns = fitColumns(room.width(), rowHeight);
  const TextStyle small{.pixels = std::max(10, columns.style.pixels - 1)};
  for (const auto& [right, text] : {std::pair(columns.before, "Before"),
                                    {columns.after, "After"},
                                    {columns.change - scaled(kPillPadding), "Change"}})
    addNote({.at = {right, 0.45}, .text = text, .alignment = Qt::AlignRight | Qt::AlignVCenter, .style = small});
  addCell({.area = QRectF(0, 0.92, room.width(), 1.0 / rowHeight), .fill = theme().rule});
  for (int row = 1; row <= shownRows_; ++row) {
    // Where the columns are far apart, rules lead the eye along a row.
    if (row > 1 && room.width() > kWidestWithoutRules)
      addCell({.area = QRectF(0, row - 1.0 / rowHeight, room.width(), 1.0 / rowHeight), .fill = theme().edge});
    addRow(changes_[firstRow_ + row - 1], row, columns);
  }
  if (!hidden.isEmpty()) addNote({.at = {0, rows - 0.45}, .text = hidden, .style = small});
}

/// Sets which rows are shown, and returns their height. Where not all fit, those that have changed get the room.
int ChangesView::fitRows(int height) {
  const int all = static_cast<int>(changes_.size());
  const int changed = static_cast<int>(std::ranges::count(changes_, true, &CountChange::hasChanged));
  const bool allFit = (all + 1) * scaled(kLowestRow) <= height;
  const int wanted = allFit ? all + 1 : changed + 2;
  const int rowHeight = std::clamp(height / wanted, scaled(kLowestRow),
                                   scaled(medium() == Medium::Export ? kHighestRow : kHighestSmallRow));
  shownRows_ = allFit ? all : std::clamp(height / rowHeight - 2, 1, all);
  firstRow_ = std::clamp(firstRow_, 0, all - shownRows_);
  return rowHeight;
}

/// The largest type that suits the rows' height, and at which the widest texts fit side by side.
ChangesView::Columns ChangesView::fitColumns(int width, int rowHeight) {
  constexpr int kSmallestType = 8;
  Columns columns{
      .style = {.pixels = std::clamp(rowHeight * 57 / scaled(100), 12, medium() == Medium::Export ? 15 : 13)}};
  for (;; --columns.style.pixels) {
    const auto widest = [&](auto textOf) {
      double most = 0;
      for (const CountChange& change : std::span(changes_).subspan(firstRow_, shownRows_)) {
        const TextStyle style{.pixels = scaled(columns.style.pixels), .isBold = change.hasChanged};
        most = std::max(most, lettering_.width(textOf(change), style));
      }
      return most;
    };
    const double least = scaled(4 * columns.style.pixels);  // For the headings.
    const double name = widest(rowName);
    const double before = std::max(least, widest([](const CountChange& change) { return qs(change.before.text()); }));
    const double after = std::max(least, widest([](const CountChange& change) { return qs(change.after.text()); }));
    columns.changeWidth = std::max(least, widest(changeText)) + 2 * scaled(kPillPadding);
    const double gap = (width - name - before - after - columns.changeWidth) / 3;
    columns.change = width;
    columns.after = width - columns.changeWidth - gap;
    columns.before = columns.after - after - gap;
    if (gap >= scaled(kColumnGap) / 2.0 || columns.style.pixels == kSmallestType) return columns;
  }
}

void ChangesView::addRow(const CountChange& change, double row, const Columns& columns) {
  const QColor ink = change.hasChanged ? theme().ink : theme().muted;
  const double middle = row + 0.5;
  const auto addNumber = [&](double right, const QString& text, const QColor& colour, bool isBold) {
    addNote({.at = {right, middle},
             .text = text,
             .colour = colour,
             .alignment = Qt::AlignRight | Qt::AlignVCenter,
             .style = {.pixels = columns.style.pixels, .isBold = isBold}});
  };
  addNote({.at = {0, middle}, .text = rowName(change), .colour = ink, .style = columns.style});
  addNumber(columns.before, qs(change.before.text()), theme().muted, false);
  addNumber(columns.after, qs(change.after.text()), ink, change.hasChanged);
  const double right = columns.change - scaled(kPillPadding);
  if (change.trend == Trend::Same) {
    addNumber(right, changeText(change), theme().muted, false);
    return;
  }
  const bool isBetter = change.trend == Trend::Better;
  addCell({.area = QRectF(columns.change - columns.changeWidth, row + 0.05, columns.changeWidth, 0.9),
           .fill = isBetter ? theme().accentPaper : theme().badPaper});
  addNumber(right, changeText(change), isBetter ? theme().accent : theme().bad, true);
}

QString ChangesView::describeHiddenRows() const {
  const auto below = std::span(changes_).subspan(firstRow_ + shownRows_);
  const auto changed = std::ranges::count(below, true, &CountChange::hasChanged);
  std::vector<std::string> parts;
  if (firstRow_ > 0) parts.push_back(fmt::format("{} above", firstRow_));
  if (changed > 0) parts.push_back(fmt::format("{} more changed", changed));
  if (changed < std::ssize(below)) parts.push_back(fmt::format("{} more unchanged", std::ssize(below) - changed));
  if (!parts.empty() && medium() == Medium::Screen) parts.emplace_back("scroll to see them");
  return qs(join(parts, " · "));
}

bool ChangesView::scrollBy(int rows) {
  if (changes_.empty()) return false;
  const int first = std::clamp(firstRow_ + rows, 0, static_cast<int>(changes_.size()) - shownRows_);
  if (std::exchange(firstRow_, first) == first) return false;
  redraw();
  return true;
}

void ChangesView::wheelEvent(QWheelEvent* event) {
  constexpr int kAngleOfRow = 40;  // Three rows to a notch.
  wheelAngle_ -= event->angleDelta().y();
  scrollBy(wheelAngle_ / kAngleOfRow);
  wheelAngle_ %= kAngleOfRow;
}

void ChangesView::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_PageDown && scrollBy(shownRows_)) return;
  if (event->key() == Qt::Key_PageUp && scrollBy(-shownRows_)) return;
  Figure::keyPressEvent(event);
}

std::vector<QPointF> ChangesView::cursorStops() const {
  std::vector<QPointF> stops;
  stops.reserve(shownRows_);
  for (int row = 0; row < shownRows_; ++row) stops.emplace_back(0, row + 1.5);
  return stops;
}

QString ChangesView::tooltipAt(QPointF at) const {
  const int row = static_cast<int>(at.y()) - 1;
  if (changes_.empty() || row < 0 || row >= shownRows_) return {};
  const CountChange& change = changes_[firstRow_ + row];
  const auto describe = [](const RunCount& count) {
    if (count.basis.empty()) return count.text();
    return fmt::format("{} ({})", count.text(), count.basis);
  };
  return qformat("{}. {}.\nBefore: {}\nAfter: {}", change.after.name, change.after.help, describe(change.before),
                 describe(change.after));
}

std::string ChangesView::provenance() const {
  std::string text = "Traced for " + scene().result->plan.profile.name;
  if (const auto timing = timingOf(scene())) text += ". " + describeOrigin(timing);
  return text;
}

Table ChangesView::table() const {
  Table rows{{"count", "unit", "before", "after", "changed", "outcome", "before_basis", "after_basis"}};
  for (const CountChange& change : changes_) {
    rows.push_back(rowOf(change.after.name, csvUnit(change.after), csvNumber(change.before), csvNumber(change.after),
                         int{change.hasChanged}, kTrendNames[change.trend], change.before.basis, change.after.basis));
  }
  return rows;
}

}  // namespace warpdial::ui
