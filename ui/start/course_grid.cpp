#include "ui/start/course_grid.h"

#include <QKeyEvent>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/start/lesson_card.h"

namespace warpdial::ui {
namespace {

// In pixels, with no zoom.
constexpr int kCourseMargin = 24;
constexpr int kNarrowestCard = 215;
constexpr int kWidestChapter = 1560;
constexpr int kNarrowestChapterBesideAnother = 1050;

QPoint directionOfKey(int key) {
  switch (key) {
    case Qt::Key_Left: return {-1, 0};
    case Qt::Key_Right: return {1, 0};
    case Qt::Key_Up: return {0, -1};
    case Qt::Key_Down: return {0, 1};
    default: return {};
  }
}

}  // namespace

CourseGrid::CourseGrid(const Catalogue& catalogue) {
  setObjectName("course");
  for (const Chapter& chapter : chaptersOf(catalogue)) {
    Section section{.heading = new Label(qformat("{}   {}", sections_.size() + 1, chapter.title), TextSize::Heading)};
    section.heading->setParent(this);
    for (const auto& kernel : chapter.kernels) {
      auto* card = new CourseCard(kernel);
      card->setParent(this);
      connect(card, &CourseCard::clicked, this, [this, kernel] { Q_EMIT chosen(kernel); });
      section.cards.push_back(card);
      cards_.push_back(card);
    }
    sections_.push_back(std::move(section));
  }
}

void CourseGrid::showProgress(const Preferences& preferences) {
  for (CourseCard* card : cards_) card->setStepsReached(stepsReached(preferences, card->kernel()->id));
}

bool CourseGrid::event(QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Resize || type == QEvent::FontChange || type == QEvent::LayoutRequest) arrange();
  return QWidget::event(event);
}

/// On a very wide screen, chapters stand side by side.
void CourseGrid::arrange() {
  const int margin = zoomed(kCourseMargin);
  const int room = std::max(width() - margin, 1);
  const int across = std::clamp(room / zoomed(kNarrowestChapterBesideAnother), 1, 2);
  const int pitch = std::min(room / across, zoomed(kWidestChapter));
  const int left = margin + (room - across * pitch) / 2;
  int top = 0;
  int bottom = 0;
  int column = 0;
  for (const Section& section : sections_) {
    if (column == 0) top = bottom + margin * 3 / 4;
    bottom = std::max(bottom, place(section, {left + column * pitch, top}, pitch - margin));
    column = (column + 1) % across;
  }
  setMinimumHeight(bottom + margin);
}

int CourseGrid::place(const Section& section, QPoint corner, int width) {
  const int gap = zoomed(kPadding);
  // Chapters have up to four cards, so three columns would leave one alone.
  int columns = 4;
  while (columns > 1 && width / columns < zoomed(kNarrowestCard)) columns /= 2;
  const int cardWidth = (width + gap) / columns - gap;
  const int cardHeight = section.cards.front()->heightForWidth(cardWidth);
  section.heading->setGeometry(QRect(corner, QSize(width, section.heading->sizeHint().height())));
  const int top = section.heading->geometry().bottom() + zoomed(kGap);
  int index = 0;
  for (CourseCard* card : section.cards) {
    card->setGeometry(corner.x() + index % columns * (cardWidth + gap), top + index / columns * (cardHeight + gap),
                      cardWidth, cardHeight);
    ++index;
  }
  return section.cards.back()->geometry().bottom();
}

void CourseGrid::keyPressEvent(QKeyEvent* event) {
  const QPoint direction = directionOfKey(event->key());
  const QWidget* from = focusWidget();
  if (direction.isNull() || from == nullptr) {
    event->ignore();
    return;
  }
  CourseCard* nearest = nullptr;
  int least = INT_MAX;
  for (CourseCard* card : cards_) {
    const QPoint way = card->pos() - from->pos();
    const bool leavesRow = direction.y() == 0 && way.y() != 0;
    if (QPoint::dotProduct(way, direction) <= 0 || leavesRow) continue;
    const int distance = 8 * std::abs(way.y()) + std::abs(way.x());  // The next row, even if it is a short one.
    if (distance >= least) continue;
    least = distance;
    nearest = card;
  }
  if (nearest != nullptr) nearest->setFocus(Qt::TabFocusReason);
}

}  // namespace warpdial::ui
