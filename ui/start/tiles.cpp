#include "ui/start/tiles.h"

#include <QDir>
#include <QKeyEvent>
#include <QTextLayout>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"
#include "ui/start/diagrams.h"

namespace warpdial::ui {
namespace {

constexpr int kQuestionLines = 2;

int diagramHeight(int cardWidth) { return std::min(cardWidth * 2 / 5, zoomed(150)); }

int lineHeightOf(TextSize size) { return QFontMetrics(fontOf(size)).lineSpacing() + 1; }

/// What does not fit on the last line ends in "…".
void drawQuestion(QPainter& painter, const QString& question, const QRect& area) {
  QTextLayout layout(question, painter.font());
  layout.beginLayout();
  for (int number = 0; number < kQuestionLines; ++number) {
    QTextLine line = layout.createLine();
    if (!line.isValid()) break;
    line.setLineWidth(area.width());
    const int length = number + 1 < kQuestionLines ? line.textLength() : -1;
    const QString words = question.mid(line.textStart(), length).trimmed();
    painter.drawText(area.translated(0, number * lineHeightOf(TextSize::Strong)), Qt::AlignTop,
                     painter.fontMetrics().elidedText(words, Qt::ElideRight, area.width()));
  }
  layout.endLayout();
}

/// Returns its width. It ends at the bottom right of `words`.
int drawInvitation(QPainter& painter, const QString& invitation, const QRect& words, const Theme& theme) {
  const QSize size(painter.fontMetrics().horizontalAdvance(invitation) + zoomed(2 * kGap), zoomed(19));
  QRect pill({}, size);
  pill.moveBottomRight(words.bottomRight() + QPoint(zoomed(3), zoomed(2)));
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.accent);
  painter.drawRoundedRect(pill, size.height() / 2.0, size.height() / 2.0);
  painter.setPen(textOn(theme.accent));
  painter.drawText(pill, Qt::AlignCenter, invitation);
  return size.width();
}

/// A ring that fills clockwise with `share`, and becomes a tick at 1.
void drawProgressRing(QPainter& painter, QPointF centre, double share, const Theme& theme) {
  const double radius = zoomed(13) / 2.0;
  const QRectF ring(centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius));
  const bool isDone = share >= 1;
  painter.setPen(QPen(isDone ? theme.good : theme.rule, radius / 3.5));
  painter.setBrush(isDone ? QBrush(theme.good) : QBrush());
  painter.drawEllipse(ring);
  painter.setPen(QPen(isDone ? theme.paper : theme.accent, radius / 3.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (isDone) {
    painter.drawPolyline(QPolygonF({centre + radius * QPointF(-0.48, 0.02), centre + radius * QPointF(-0.12, 0.38),
                                    centre + radius * QPointF(0.5, -0.34)}));
  } else if (share > 0) {
    painter.drawArc(ring, 90 * 16, qRound(-360 * 16 * share));
  }
}

void drawRowHighlight(QPainter& painter, const QWidget& row) {
  const Theme& theme = themeOf(row);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(row.hasFocus() ? QPen(theme.accent, 2) : QPen(Qt::NoPen));
  if (row.underMouse()) painter.setBrush(theme.accentPaper);
  painter.drawRoundedRect(row.rect().adjusted(1, 1, -1, -1), kRadius - 2, kRadius - 2);
}

}  // namespace

Tile::Tile() {
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
}

void Tile::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    click();
  } else if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
    event->ignore();  // The page knows which tile lies that way.
  } else {
    QAbstractButton::keyPressEvent(event);
  }
}

void StopCard::drawSheet(QPainter& painter, bool standsOut) const {
  const Theme& theme = themeOf(*this);
  painter.setRenderHint(QPainter::Antialiasing);
  QPen outline(underMouse() || standsOut ? theme.accent : theme.edge, 1);
  if (hasFocus()) outline = QPen(theme.accent, 2);
  const double inset = outline.widthF() / 2;
  painter.setPen(outline);
  painter.setBrush(isDown() ? theme.accentPaper : theme.paper);
  painter.drawRoundedRect(QRectF(rect()).adjusted(inset, inset, -inset, -inset), kRadius, kRadius);
}

CourseCard::CourseCard(const std::shared_ptr<const Manifest>& kernel)
    : StopCard({.kernel = kernel}),
      question_(qs(questionOf(*kernel)).simplified()),
      steps_(lessonSteps(*kernel).size()) {
  setObjectName(qs("card-" + kernel->id));
  setAccessibleName(qs(kernel->title) + ": " + question_);
  setToolTip(plainTip(qs(kernel->summary)));
}

void CourseCard::showProgress(const CourseProgress& progress, const QString& invitation) {
  progress_ = progress.ofLesson(stop().kernel->id);
  invitation_ = invitation;
  setAccessibleDescription(QString(invitation + ' ' + this->progress()).trimmed());
  update();
}

QString CourseCard::progress() const {
  if (steps_ == 0) return {};
  if (progress_.isFinished) return "✓ Done";
  if (progress_.step == 0) return qs(counted(steps_, "step"));
  return qformat("{} of {}", std::min(progress_.step + 1, steps_), steps_);
}

int CourseCard::heightAt(int width) {
  return diagramHeight(width) + kQuestionLines * lineHeightOf(TextSize::Strong) + lineHeightOf(TextSize::Small) +
         zoomed(2 * kPadding);
}

void CourseCard::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  drawSheet(painter, !invitation_.isEmpty());
  const int padding = zoomed(kPadding);
  const int picture = diagramHeight(width());
  {
    Sketch sketch(painter, QRectF(padding, padding, width() - 2 * padding, picture - padding), theme);
    drawDiagram(*stop().kernel, sketch);
  }
  QRect words = rect().adjusted(padding, picture + zoomed(kGap), -padding, -zoomed(10));
  painter.setFont(fontOf(TextSize::Strong));
  painter.setPen(theme.ink);
  drawQuestion(painter, question_, words);

  painter.setFont(fontOf(TextSize::Small));
  if (!invitation_.isEmpty()) words.adjust(0, 0, -drawInvitation(painter, invitation_, words, theme) - zoomed(4), 0);
  painter.setPen(progress_.step > 0 ? theme.accent : theme.muted);
  if (progress_.isFinished) painter.setPen(theme.good);
  painter.drawText(words, Qt::AlignBottom | Qt::AlignRight, progress());
  const int room = words.width() - painter.fontMetrics().horizontalAdvance(progress()) - zoomed(kGap);
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignBottom | Qt::AlignLeft,
                   painter.fontMetrics().elidedText(qs(stop().kernel->title).simplified(), Qt::ElideRight, room));
}

ExerciseTile::ExerciseTile(const std::shared_ptr<const Exercise>& exercise) : StopCard({.exercise = exercise}) {
  setObjectName(qs("exercise-" + exercise->id));
  setText(qs(exercise->title).simplified());
  setShortcut({});  // An ampersand in a title is no key.
  setAccessibleName(qformat("Exercise: {}. {}", exercise->title, kExerciseKindLabels[exercise->kind]));
  setToolTip(plainTip(text()));
}

void ExerciseTile::showProgress(const CourseProgress& progress, const QString& invitation) {
  isPassed_ = progress.hasPassed(stop().exercise->id);
  isNext_ = !invitation.isEmpty();
  setAccessibleDescription(isPassed_ ? "Passed" : invitation);
  update();
}

void ExerciseTile::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  drawSheet(painter, isNext_);
  drawProgressRing(painter, QPointF(zoomed(kPadding + 8), height() / 2.0), isPassed_ ? 1 : 0, theme);
  const int spare = (height() - lineHeightOf(TextSize::Strong) - lineHeightOf(TextSize::Small)) / 2;
  const QRect words = rect().adjusted(zoomed(kPadding + 26), spare, -zoomed(kGap), -spare);
  painter.setFont(fontOf(TextSize::Strong));
  painter.setPen(theme.ink);
  painter.drawText(words, Qt::AlignTop, painter.fontMetrics().elidedText(text(), Qt::ElideRight, words.width()));
  painter.setFont(fontOf(TextSize::Small));
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignBottom, qformat("Exercise · {}", kExerciseKindLabels[stop().exercise->kind]));
}

ChapterRow::ChapterRow(size_t number, const QString& title) : number_(number) {
  setObjectName(qformat("chapter-{}", number));
  setText(title.simplified());
  setShortcut({});
  setAccessibleName(qformat("Chapter {}: ", number) + text());
}

void ChapterRow::showProgress(const ChapterProgress& progress) {
  share_ = progress.share();
  setAccessibleDescription(progress.describe());
  setToolTip(progress.describe());
  update();
}

QSize ChapterRow::sizeHint() const { return {0, lineHeightOf(TextSize::Body) + zoomed(kGap + 1)}; }

void ChapterRow::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  drawRowHighlight(painter, *this);
  drawProgressRing(painter, QPointF(width() - zoomed(kGap + 8), height() / 2.0), share_, theme);
  QRect words = rect().adjusted(zoomed(kGap), 0, -zoomed(kGap + 22), 0);
  painter.setFont(fontOf(TextSize::Body));
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignVCenter, QString::number(number_));
  words.adjust(zoomed(20), 0, 0, 0);
  painter.setPen(theme.ink);
  painter.drawText(words, Qt::AlignVCenter, painter.fontMetrics().elidedText(text(), Qt::ElideRight, words.width()));
}

RecentRow::RecentRow(const QString& path) : name_(QFileInfo(path).fileName()), folder_(QFileInfo(path).path()) {
  if ((folder_ + '/').startsWith(QDir::homePath() + '/')) folder_.replace(0, QDir::homePath().size(), "~");
  setObjectName("recent-file");
  setAccessibleName(name_);
  setToolTip(plainTip(path));
}

QSize RecentRow::sizeHint() const {
  return {0, lineHeightOf(TextSize::Body) + lineHeightOf(TextSize::Small) + zoomed(kGap)};
}

void RecentRow::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  drawRowHighlight(painter, *this);
  const QRect words = rect().adjusted(zoomed(kGap), zoomed(kGap) / 2, -zoomed(kGap), -zoomed(kGap) / 2);
  painter.setFont(fontOf(TextSize::Body));
  painter.setPen(theme.accent);
  painter.drawText(words, Qt::AlignTop, painter.fontMetrics().elidedText(name_, Qt::ElideMiddle, words.width()));
  painter.setFont(fontOf(TextSize::Small));
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignBottom, painter.fontMetrics().elidedText(folder_, Qt::ElideLeft, words.width()));
}

}  // namespace warpdial::ui
