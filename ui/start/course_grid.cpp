#include "ui/start/course_grid.h"

#include <QKeyEvent>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

// In pixels, with no zoom.
constexpr int kCourseMargin = 24;
constexpr int kNarrowestCard = 235;
constexpr int kWidestChapter = 1560;

constexpr int kMostCardColumns = 6;
constexpr int kExercisesInACard = 3;  ///< So many stand in the room of one lesson's card.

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

CourseGrid::CourseGrid(const std::vector<Chapter>& chapters) {
  setObjectName("course");
  for (const Chapter& chapter : chapters) {
    Section& section = sections_.emplace_back(Section{.chapter = chapter});
    section.heading =
        new Label(qformat("{}   {}", sections_.size(), chapter.title).replace('\n', ' '), TextSize::Heading);
    section.progress = new Label({}, TextSize::Small, Tone::Muted);
    section.progress->setObjectName(qformat("chapter-progress-{}", sections_.size()));
    for (Label* label : {section.heading, section.progress}) {
      label->setParent(this);
      label->setElides(true);
    }
    for (const auto& kernel : chapter.kernels) section.lessons.push_back(adopt(new CourseCard(kernel)));
    for (const auto& exercise : chapter.exercises) section.exercises.push_back(adopt(new ExerciseTile(exercise)));
  }
}

StopCard* CourseGrid::adopt(StopCard* card) {
  card->setParent(this);
  connect(card, &StopCard::clicked, this, [this, card] { Q_EMIT chosen(card->stop()); });
  return cards_.emplace_back(card);
}

void CourseGrid::showProgress(const CourseProgress& progress, const CourseStop& next) {
  const QString invitation = progress.hasBegun() ? "Continue" : "Start here";
  for (StopCard* card : cards_) card->showProgress(progress, card->stop() == next ? invitation : QString());
  for (const Section& section : sections_) section.progress->setText(progress.ofChapter(section.chapter).describe());
}

QWidget* CourseGrid::cardOf(const CourseStop& stop) const {
  const auto found = std::ranges::find(cards_, stop, &StopCard::stop);
  return found == cards_.end() ? nullptr : *found;
}

int CourseGrid::topOf(size_t chapter) const {
  return sections_.at(chapter).heading->y() - sections_.front().heading->y();
}

QWidget* CourseGrid::firstCardOf(size_t chapter) const {
  const Section& section = sections_.at(chapter);
  return section.lessons.empty() ? section.exercises.front() : section.lessons.front();
}

bool CourseGrid::event(QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Resize || type == QEvent::FontChange || type == QEvent::LayoutRequest) arrange();
  return QWidget::event(event);
}

/// Short chapters share a row where they fit into it whole.
void CourseGrid::arrange() {
  const int margin = zoomed(kCourseMargin);
  const int gap = zoomed(kPadding);
  const int across = std::clamp(width() - 2 * margin, 1, zoomed(kWidestChapter));
  const int columns = std::clamp(across / zoomed(kNarrowestCard), 1, kMostCardColumns);
  const int cardWidth = (across + gap) / columns - gap;
  int top = 0;
  int bottom = 0;
  int taken = columns;
  for (const Section& section : sections_) {
    const auto cells = static_cast<int>(section.lessons.size() + divideUp(section.exercises.size(), kExercisesInACard));
    if (taken + cells > columns) {
      taken = 0;
      top = bottom + margin * 3 / 4;
    }
    const QPoint corner((width() - across) / 2 + taken * (cardWidth + gap), top);
    bottom = std::max(bottom, place(section, corner, std::min(cells, columns), cardWidth));
    taken += cells;
  }
  setMinimumHeight(bottom + margin);
}

/// The exercises fill what the lessons leave of their last row, and then rows of their own.
int CourseGrid::place(const Section& section, QPoint corner, int columns, int cardWidth) {
  const int gap = zoomed(kPadding);
  const int width = columns * (cardWidth + gap) - gap;
  const int cardHeight = CourseCard::heightAt(cardWidth);
  const QRect line(corner, QSize(width, section.heading->sizeHint().height()));
  const int title = std::min(section.heading->sizeHint().width(), width);
  section.heading->setGeometry(line.adjusted(0, 0, title - width, 0));
  section.progress->setGeometry(line.adjusted(std::min(title + gap, width), 1, 0, 0));

  int bottom = line.bottom();
  const auto put = [&](StopCard& card, int column, int top, int height) {
    card.setGeometry(corner.x() + column * (cardWidth + gap), top, cardWidth, height);
    bottom = std::max(bottom, card.geometry().bottom());
  };
  const int lessons = static_cast<int>(section.lessons.size());
  const auto topOfCell = [&](int cell) { return line.bottom() + zoomed(kGap) + cell / columns * (cardHeight + gap); };
  for (int cell = 0; cell < lessons; ++cell) put(*section.lessons[cell], cell % columns, topOfCell(cell), cardHeight);

  const int pitch = (cardHeight + zoomed(kGap)) / kExercisesInACard;
  const int spareCells = lessons == 0 ? columns : (columns - lessons % columns) % columns;
  const int beside = spareCells * kExercisesInACard;
  for (int index = 0; index < std::ssize(section.exercises); ++index) {
    int column = lessons % columns + index / kExercisesInACard;
    int top = topOfCell(lessons) + index % kExercisesInACard * pitch;
    if (index >= beside) {
      column = (index - beside) % columns;
      top = topOfCell(lessons + spareCells) + (index - beside) / columns * pitch;
    }
    put(*section.exercises[index], column, top, pitch - zoomed(kGap));
  }
  return bottom;
}

void CourseGrid::keyPressEvent(QKeyEvent* event) {
  const QPoint direction = directionOfKey(event->key());
  const QWidget* from = focusWidget();
  if (direction.isNull() || from == nullptr) {
    event->ignore();
    return;
  }
  StopCard* nearest = nullptr;
  int least = INT_MAX;
  for (StopCard* card : cards_) {
    const QPoint way = card->pos() - from->pos();
    const bool sharesRow = card->y() <= from->geometry().bottom() && from->y() <= card->geometry().bottom();
    if (QPoint::dotProduct(way, direction) <= 0 || sharesRow != (direction.y() == 0)) continue;
    // Down leads to the next row, even if it is a short one.
    const int rowsApart = std::max(card->y() - from->geometry().bottom(), from->y() - card->geometry().bottom());
    const int distance = std::abs(way.x()) + (sharesRow ? std::abs(way.y()) : width() * rowsApart);
    if (distance >= least) continue;
    least = distance;
    nearest = card;
  }
  if (nearest != nullptr) nearest->setFocus(Qt::TabFocusReason);
}

}  // namespace warpdial::ui
