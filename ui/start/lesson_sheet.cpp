#include "ui/start/lesson_sheet.h"

#include <QBoxLayout>
#include <QTimer>

#include "engine/experiment/predictions.h"
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/views/lesson_text.h"

namespace warpdial::ui {
namespace {

constexpr int kBetweenLessonRows = 2;
constexpr int kLessonMargin = kGap + 1;
constexpr int kLessonCloseWidth = 26;
constexpr int kLessonButtonWidth = 62;
constexpr int kLeastLessonLines = 2;  // So that the plots stay where they are from step to step.
constexpr int kMostLessonLines = 6;   // A longer step scrolls.
constexpr int kMostHeadingLines = 4;

}  // namespace

LessonSheet::LessonSheet(LessonText* text)
    : Card(Tone::Accent),
      heading_(new Label({}, TextSize::Heading)),
      reply_(new Label({}, TextSize::Strong)),
      text_(text),
      choices_(new ButtonRow("lesson-choice", kMostLessonChoices)),
      counter_(new Label({}, TextSize::Small, Tone::Muted)),
      back_(makeButton("Back", "lesson-back")),
      next_(makeButton("Next", "lesson-next", ButtonKind::Primary)),
      close_(makeButton("×", "lesson-close", ButtonKind::Quiet)),
      origin_(new Label({}, TextSize::Small, Tone::Muted)),
      words_(new QVBoxLayout),
      controls_(new QVBoxLayout) {
  setObjectName("lesson-card");
  setAccessibleName("Lesson card");
  heading_->setObjectName("lesson-heading");
  reply_->setObjectName("lesson-reply");
  for (Label* label : {heading_, reply_}) {
    label->setWordWrap(true);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  }
  origin_->setObjectName("lesson-origin");
  origin_->setElides(true);
  origin_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  for (Label* label : {origin_, counter_}) label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  counter_->setObjectName("lesson-counter");
  text_->setObjectName("lesson-step");
  text_->setAccessibleName("This step of the lesson");
  text_->document()->setDocumentMargin(0);
  text_->viewport()->setAutoFillBackground(false);
  text_->viewport()->installEventFilter(this);
  text_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  close_->setAccessibleName("Close the lesson");
  close_->setToolTip("Close the lesson. The View menu opens it again");
  layOut();
  setFocusProxy(next_);

  connect(back_, &QPushButton::clicked, this, &LessonSheet::backPressed);
  connect(next_, &QPushButton::clicked, this, &LessonSheet::nextPressed);
  connect(close_, &QPushButton::clicked, this, &LessonSheet::closePressed);
  connect(choices_, &ButtonRow::pressed, this, &LessonSheet::choicePressed);
  connect(text_, &LessonText::figuresChanged, this, &LessonSheet::fit);
}

void LessonSheet::layOut() {
  words_->setSpacing(kBetweenLessonRows);
  words_->setContentsMargins(0, kLessonMargin, kGap / 2, kLessonMargin);
  for (QWidget* part : std::initializer_list<QWidget*>{heading_, reply_, text_, choices_}) words_->addWidget(part);
  words_->addStretch();
  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(kGap * 3 / 4);
  for (QWidget* control : std::initializer_list<QWidget*>{counter_, back_, next_, close_}) buttons->addWidget(control);
  controls_->setSpacing(kBetweenLessonRows);
  controls_->addLayout(buttons);
  controls_->addWidget(origin_);
  controls_->addStretch();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(kPadding + 2, 0, kGap / 2, 0);
  row->setSpacing(kGap);
  row->addLayout(words_, 1);
  row->addLayout(controls_);
}

void LessonSheet::showPage(const LessonPage& page) {
  const bool losesFocus = choices_->isAncestorOf(window()->focusWidget()) || (!page.hasBack && back_->hasFocus());
  if (losesFocus) next_->setFocus();
  heading_->setText(page.heading);
  reply_->setText(page.reply);
  reply_->setTone(page.replyTone);
  reply_->setHidden(page.reply.isEmpty());
  text_->write(page.text);
  choices_->setTexts(page.choices, page.chosen);
  counter_->setText(page.counter);
  back_->setEnabled(page.hasBack);
  next_->setText(page.next);
  next_->setToolTip(page.awaitsChoice ? "See the answer without predicting it" : "");
  setKind(*next_, page.awaitsChoice ? ButtonKind::Plain : ButtonKind::Primary);
  fit();
}

void LessonSheet::fit() {
  origin_->setText(text_->origin());
  origin_->setToolTip(plainTip(text_->originSentence()));
  origin_->setContentsMargins(0, 0, zoomed(kGap), 0);
  counter_->setMinimumWidth(counter_->fontMetrics().horizontalAdvance("8 of 8"));
  close_->setFixedWidth(zoomed(kLessonCloseWidth));
  for (QPushButton* button : {back_, next_}) button->setFixedWidth(zoomed(kLessonButtonWidth));

  const int width = text_->width();
  const auto fitLabel = [width](Label& label) {
    label.setMinimumHeight(0);  // The height that it asks for is never under that.
    label.setFixedHeight(
        std::clamp(label.heightForWidth(width), 0, kMostHeadingLines * (label.fontMetrics().height() + 1)));
  };
  fitLabel(*heading_);
  fitLabel(*reply_);
  choices_->fitInto(width);
  const int line = qCeil(QFontMetricsF(text_->font()).lineSpacing());
  const int wanted = qCeil(text_->document()->size().height());
  text_->setVerticalScrollBarPolicy(wanted > kMostLessonLines * line ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  text_->setFixedHeight(std::min(wanted, kMostLessonLines * line));

  int needed = 2 * kLessonMargin - kBetweenLessonRows;
  for (const QWidget* part : std::initializer_list<QWidget*>{heading_, reply_, text_, choices_}) {
    if (!part->isHidden()) needed += part->height() + kBetweenLessonRows;
  }
  const int least =
      2 * kLessonMargin + heading_->fontMetrics().height() + kBetweenLessonRows + kLeastLessonLines * line;
  // The buttons stay under the pointer, however high the card grows.
  controls_->setContentsMargins(0, (least - next_->sizeHint().height()) / 2 - kBetweenLessonRows, 0, 0);
  setFixedHeight(std::max(needed, least));
}

bool LessonSheet::eventFilter(QObject* watched, QEvent* event) {
  // The text is wrapped anew only after the event.
  if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange)
    QTimer::singleShot(0, this, &LessonSheet::fit);
  return Card::eventFilter(watched, event);
}

}  // namespace warpdial::ui
