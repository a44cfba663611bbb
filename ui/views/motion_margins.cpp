// Paints what stands below the picture of memory: the close-up or the fault, the key, and the choice of an array.
#include "ui/model/qt_text.h"
#include "ui/views/motion_painter.h"
#include "ui/views/motion_text.h"

namespace warpdial::ui {

using debug::MotionCell;
using debug::MotionPanel;

void MotionPainter::paintCloseUp(const Launch& launch, unsigned chosenThread) {
  const debug::MotionCloseUp& closeUp = motion_->closeUp;
  const QRectF& strip = page_->layout.strip;
  const QColor paper = theme_->faded(theme_->empty, 0.45);
  paintBox(strip, {.fill = paper}, sizes_(7));
  const std::vector<MotionPanel>& panels = closeUp.drawing.panels;
  if (panels.empty()) {
    paintText(strip.center(), 0.5,
              qformat("Thread {} reads and writes no array here.", threadText(chosenThread, launch)), sizes_.text(12),
              theme_->muted);
    return;
  }
  QStringList details{closeUp.line != 0 ? qformat("line {}, magnified", closeUp.line) : "has read, magnified"};
  if (closeUp.thread != chosenThread) details << qformat("thread {} is idle", threadText(chosenThread, launch));
  if (closeUp.sourcesLeftOut > 0) details << qformat("{} more sources", grouped(closeUp.sourcesLeftOut));
  QPointF at(strip.left() + sizes_(12), strip.center().y() - sizes_(7.5) * static_cast<double>(details.size()));
  paintText(at, 0, qformat("Thread {}", threadText(closeUp.thread, launch)), sizes_.text(12, true), theme_->accent,
            sizes_(116));
  for (const QString& detail : details)
    paintText(at += QPointF(0, sizes_(15)), 0, detail, sizes_.text(11), theme_->muted, sizes_(116));

  for (size_t i = 0; i < panels.size(); ++i) {
    const MotionPanel& panel = panels[i];
    const PanelBox& box = page_->layout.closeUp[i];
    const QRectF area = box.area();
    paintCells(panel, box);
    paintColumnIndexes(panel, box, paper);
    const debug::MotionArray& array = motion_->arrays[panel.array];
    QString name = qs(array.named.name);
    if (panel.rowLength != 0) {
      const QString longer = qformat("{} row {}", array.named.name, panel.rows[0]);
      const bool fits = lettering_->width(longer, sizes_.code(10)) <= area.width() + sizes_(12);
      name = fits && array.named.extents.size() != 2 ? longer : qformat("{}[{}]", array.named.name, panel.rows[0]);
    }
    paintText({area.center().x(), area.top() - sizes_(10)}, 0.5, name, sizes_.code(10), theme_->ink,
              area.width() + sizes_(14));
    if (i == 0 || panel.level == panels[i - 1].level) continue;
    const QPointF tip(area.left() - sizes_(10), area.center().y());
    painter_->setRenderHint(QPainter::Antialiasing, true);
    painter_->setPen(QPen(theme_->accent, sizes_(2), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter_->drawLine(QLineF(tip - QPointF(sizes_(28), 0), tip));
    painter_->drawPolyline(QPolygonF{{tip + QPointF(-6, -5) * sizes_.scale, tip, tip + QPointF(-6, 5) * sizes_.scale}});
  }
}

/// The accesses stand from left to right in their order, and the cause between or after them.
std::vector<QRectF> MotionPainter::faultBoxes(const debug::MotionFault& fault) const {
  const QRectF& strip = page_->layout.strip;
  const bool hasTwo = fault.accesses.size() >= 2;
  const double card = std::round(std::min(sizes_(230), strip.width() * (hasTwo ? 0.29 : 0.45)));
  const double cards = hasTwo ? 2 * card : card;
  const double cause = std::floor(std::min(sizes_(hasTwo ? 310 : 250), strip.width() - cards));
  double left = strip.center().x() - (cause + cards) / 2;
  if (fault.place && !hasTwo) {
    const double below = page_->layout.panels[fault.place->panel].cell(fault.place->cell).center().x() - card / 2;
    left = std::max(strip.left(), std::min(below, strip.right() - card - cause));
  }
  const QRectF first(std::round(left), strip.top(), card, strip.height());
  const double space = std::round(std::min(sizes_(12), cause / 30));
  return {first,
          first.translated(card + cause, 0),
          {first.right() + space, strip.top(), cause - 2 * space, strip.height()}};
}

void MotionPainter::paintLeaders(const debug::MotionFault& fault) {
  if (!fault.place || !page_->layout.panels[fault.place->panel].isShown) return;
  const QRectF cell = page_->layout.panels[fault.place->panel].cell(fault.place->cell);
  const std::vector<QRectF> boxes = faultBoxes(fault);
  painter_->setRenderHint(QPainter::Antialiasing, true);
  for (size_t i = 0; i < std::min<size_t>(fault.accesses.size(), 2); ++i) {
    const QPointF from(boxes[i].center().x(), boxes[i].top());
    const QPointF to(cell.center().x(), cell.bottom());
    const QPointF bend(0, (from.y() - to.y()) / 2);
    QPainterPath leader(from);
    leader.cubicTo(from - bend, to + bend, to);
    painter_->strokePath(leader, QPen(theme_->bad, sizes_(1.8)));
  }
}

void MotionPainter::paintFault(const debug::MotionFault& fault, const Launch& launch) {
  const auto paintNote = [&](const FaultNote& note, const QRectF& box, const QColor& colour) {
    const double room = box.width() - sizes_(8);
    const int shrink = box.width() < sizes_(180) ? 2 : 0;
    paintText(box.center() - QPointF(0, sizes_(9)), 0.5, qs(note.heading), sizes_.text(13 - shrink, true), colour,
              room);
    paintText(box.center() + QPointF(0, sizes_(10)), 0.5, qs(note.detail), sizes_.text(12 - shrink), theme_->ink, room);
  };
  const std::vector<QRectF> boxes = faultBoxes(fault);
  const std::vector<FaultNote> accesses = accessNotes(*motion_, fault, launch);
  for (size_t i = 0; i < accesses.size(); ++i) {
    paintBox(boxes[i], {.fill = theme_->badPaper, .outline = QPen(theme_->bad)}, sizes_(7));
    paintNote(accesses[i], boxes[i], theme_->ink);
  }
  if (fault.finding.kind == FindingKind::Race && !fault.finding.otherBlock)
    paintBox(boxes.back(), {.fill = theme_->paper, .outline = QPen(theme_->bad, 1.5, Qt::DashLine)}, sizes_(7));
  paintNote(causeNote(*motion_, fault), boxes.back(), theme_->bad);
}

void MotionPainter::paintKey(const QString& thread) {
  const QRectF& bar = page_->layout.bar;
  const double end = page_->chips.empty() ? bar.right() : page_->chips.front().box.left() - sizes_(44);
  const TextStyle style = sizes_.text(11);
  QPointF at(bar.left(), bar.center().y());
  // An entry that has no room is left out.
  const auto addEntry = [&](const QString& text, double iconWidth, auto paintIcon) {
    if (at.x() + sizes_(iconWidth + 6) + lettering_->width(text, style) > end) return;
    paintIcon(QRectF(std::round(at.x()), std::round(at.y() - sizes_(6)), sizes_(iconWidth), sizes_(12)));
    at.rx() += sizes_(iconWidth + 6);
    at.rx() += paintText(at, 0, text, style, theme_->muted) + sizes_(16);
  };
  const auto addCell = [&](const QString& text, MotionCell::Content content, MotionCell::Mark mark) {
    addEntry(text, 14, [&](const QRectF& icon) { paintBox(icon, lookOf({.content = content, .mark = mark}), 3); });
  };
  const bool isRows = motion_->layout == debug::Motion::Layout::Rows;
  const bool marksThreads = isRows || !motion_->fault || !motion_->fault->index;
  if (marksThreads) addCell("thread " + thread, MotionCell::Content::Value, MotionCell::Mark::WrittenByChosen);
  if (marksThreads && !isRows) addCell("its warp", MotionCell::Content::Value, MotionCell::Mark::OfChosenWarp);
  if (marksThreads) addCell(isRows ? "this stage" : "the block", MotionCell::Content::Value, MotionCell::Mark::Active);
  if (page_->layout.shades()) {
    addEntry("low to high value", 40, [&](const QRectF& icon) {
      constexpr int kSteps = 5;
      for (int step = 0; step < kSteps; ++step) {
        const QRectF part(icon.left() + icon.width() * step / kSteps, icon.top(), icon.width() / kSteps, icon.height());
        paintBox(part, {.fill = shadeOf(MotionCell::Mark::Plain, step / (kSteps - 1.0))}, 0);
      }
    });
  }
  addCell("not written yet", MotionCell::Content::Unwritten, MotionCell::Mark::Plain);
  if (page_->lines.isThinnedOut) {
    addEntry("some of the lines", 14, [&](const QRectF& icon) {
      painter_->setPen(theme_->muted);
      painter_->drawLine(QLineF(icon.bottomLeft(), icon.topRight()));
    });
  }
}

void MotionPainter::paintChips() {
  const std::vector<ArrayChip>& chips = page_->chips;
  if (chips.empty()) return;
  const QRectF all = chips.front().box | chips.back().box;
  paintText({all.left() - sizes_(7), all.center().y()}, 1, "Show", sizes_.text(11), theme_->muted);
  paintBox(all, {.fill = theme_->empty}, sizes_(6));
  for (const ArrayChip& chip : chips) {
    if (chip.isOn) paintBox(chip.box.adjusted(2, 2, -2, -2), {.fill = theme_->paper}, sizes_(4));
    paintText(chip.box.center(), 0.5, chip.text, sizes_.text(11, chip.isOn), chip.isOn ? theme_->ink : theme_->muted,
              chip.box.width() - 6);
  }
}

}  // namespace warpdial::ui
