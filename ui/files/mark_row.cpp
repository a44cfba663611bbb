#include "ui/files/mark_row.h"

#include <QPainter>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

/// Room around a pill for the ring of the one that is shown.
constexpr int kRingRoom = 2;

struct MarkLook {
  const char* sign;
  const char* word;
  Tone tone;
};
constexpr std::array<MarkLook, 3> kMarkLooks{{{.sign = "✓", .word = "passed", .tone = Tone::Good},
                                              {.sign = "✗", .word = "failed", .tone = Tone::Bad},
                                              {.sign = "○", .word = "not tried yet", .tone = Tone::Muted}}};

}  // namespace

void MarkRow::setMarks(const std::vector<Mark>& marks, std::optional<size_t> shown) {
  for (; pills_.size() > marks.size(); pills_.pop_back()) delete pills_.back();
  for (size_t i = pills_.size(); i < marks.size(); ++i) {
    QPushButton* pill = pills_.emplace_back(makeButton({}, qformat("mark-{}", i)));
    pill->setParent(this);
    pill->show();
    connect(pill, &QPushButton::clicked, this, [this, i] { Q_EMIT pressed(i); });
  }
  for (size_t i = 0; i < marks.size(); ++i) {
    const Mark& mark = marks[i];
    const MarkLook& look = kMarkLooks.at(static_cast<size_t>(mark.state));
    QString tip = sentence(mark.message);
    if (!tip.isEmpty()) tip += '\n';
    pills_[i]->setText(plainLabel(qformat("{} {}", look.sign, mark.title)));
    pills_[i]->setAccessibleName(qformat("{}: {}", mark.title, look.word));
    pills_[i]->setToolTip(plainTip(tip + "Click to see this launch in the pictures."));
    setKind(*pills_[i], ButtonKind::Pill, look.tone);
  }
  shown_ = shown;
  update();
}

void MarkRow::fitInto(int width) {
  const int gap = zoomed(kGap - 2);
  QPoint at(kRingRoom, kRingRoom);
  int bottom = 0;
  for (QPushButton* pill : pills_) {
    pill->setFont(fontOf(TextSize::Small));
    // The signs differ in width, and a pill that changed its own would move the others at every key.
    const int words = pill->fontMetrics().horizontalAdvance(pill->text().mid(1));
    const QSize size(std::min(words + zoomed(32), width - 2 * kRingRoom), zoomed(22));
    if (at.x() > kRingRoom && at.x() + size.width() + kRingRoom > width) at = {kRingRoom, bottom + gap};
    pill->setGeometry(QRect(at, size));
    at.rx() += size.width() + gap;
    bottom = at.y() + size.height();
  }
  setFixedHeight(bottom + kRingRoom);
  update();
}

void MarkRow::paintEvent(QPaintEvent* /*event*/) {
  if (!shown_ || *shown_ >= pills_.size()) return;
  const QPushButton& pill = *pills_[*shown_];
  const QRectF ring = QRectF(pill.geometry()).adjusted(-0.75, -0.75, 0.75, 0.75);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(inkOf(toneOf(&pill), themeOf(*this)), 1.5));
  painter.drawRoundedRect(ring, ring.height() / 2, ring.height() / 2);
}

}  // namespace warpdial::ui
