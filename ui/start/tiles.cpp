#include "ui/start/tiles.h"

#include <QDir>
#include <QKeyEvent>
#include <QTextLayout>

#include "engine/experiment/lesson_steps.h"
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

CourseCard::CourseCard(std::shared_ptr<const Manifest> kernel) : kernel_(std::move(kernel)) {
  const std::vector<LessonStep> steps = lessonSteps(*kernel_);
  steps_ = steps.size();
  // A step that has no heading takes the kernel's title, which the card shows anyway.
  std::string question = kernel_->summary;
  if (!steps.empty() && steps.front().heading != kernel_->title) question = steps.front().heading;
  if (question.empty()) question = fmt::format("What does {} do?", kernel_->title);
  question_ = qs(question).simplified();
  setObjectName(qs("card-" + kernel_->id));
  setAccessibleName(qs(kernel_->title) + ": " + question_);
  setToolTip(plainTip(qs(kernel_->summary)));
}

void CourseCard::setStepsReached(size_t reached) {
  reached_ = reached;
  setAccessibleDescription(progress());
  update();
}

QString CourseCard::progress() const {
  if (steps_ == 0) return {};
  if (reached_ == 0) return qs(counted(steps_, "step"));
  if (reached_ >= steps_) return "✓ Done";
  return qformat("{} of {}", reached_, steps_);
}

int CourseCard::heightForWidth(int width) const {
  return diagramHeight(width) + kQuestionLines * lineHeightOf(TextSize::Strong) + lineHeightOf(TextSize::Small) +
         zoomed(2 * kPadding);
}

void CourseCard::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  QPen outline(underMouse() ? theme.accent : theme.edge, 1);
  if (hasFocus()) outline = QPen(theme.accent, 2);
  const double inset = outline.widthF() / 2;
  painter.setPen(outline);
  painter.setBrush(isDown() ? theme.accentPaper : theme.paper);
  painter.drawRoundedRect(QRectF(rect()).adjusted(inset, inset, -inset, -inset), kRadius, kRadius);

  const int padding = zoomed(kPadding);
  const int picture = diagramHeight(width());
  {
    Sketch sketch(painter, QRectF(padding, padding, width() - 2 * padding, picture - padding), theme);
    drawDiagram(*kernel_, sketch);
  }
  const QRect words = rect().adjusted(padding, picture + zoomed(10), -padding, -zoomed(10));
  painter.setFont(fontOf(TextSize::Strong));
  painter.setPen(theme.ink);
  drawQuestion(painter, question_, words);

  painter.setFont(fontOf(TextSize::Small));
  painter.setPen(reached_ > 0 ? theme.accent : theme.muted);
  painter.drawText(words, Qt::AlignBottom | Qt::AlignRight, progress());
  const int room = words.width() - painter.fontMetrics().horizontalAdvance(progress()) - padding;
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignBottom | Qt::AlignLeft,
                   painter.fontMetrics().elidedText(qs(kernel_->title).simplified(), Qt::ElideRight, room));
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
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(theme.accent, 2) : QPen(Qt::NoPen));
  if (underMouse()) painter.setBrush(theme.accentPaper);
  painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), kRadius - 2, kRadius - 2);
  const QRect words = rect().adjusted(zoomed(kGap), zoomed(kGap) / 2, -zoomed(kGap), -zoomed(kGap) / 2);
  painter.setFont(fontOf(TextSize::Body));
  painter.setPen(theme.accent);
  painter.drawText(words, Qt::AlignTop, painter.fontMetrics().elidedText(name_, Qt::ElideMiddle, words.width()));
  painter.setFont(fontOf(TextSize::Small));
  painter.setPen(theme.muted);
  painter.drawText(words, Qt::AlignBottom, painter.fontMetrics().elidedText(folder_, Qt::ElideLeft, words.width()));
}

}  // namespace warpdial::ui
