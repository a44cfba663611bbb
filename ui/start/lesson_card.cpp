#include "ui/start/lesson_card.h"

#include <QBoxLayout>
#include <QTimer>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/views/lesson_text.h"

namespace warpdial::ui {
namespace {

constexpr int kUnderLessonHeading = 2;
constexpr int kLessonCloseWidth = 26;
constexpr int kMostLessonLines = 5;  // A longer step scrolls.
constexpr int kFigureLetters = 13;   // As in " (1,508 GB/s)".

void noteStepsReached(Preferences& preferences, const std::string& kernel, size_t steps) {
  if (steps <= std::max<size_t>(stepsReached(preferences, kernel), 1)) return;
  QVariantMap reached = preferences.get(Preference::LessonSteps).toMap();
  reached[qs(kernel)] = static_cast<uint>(steps);
  preferences.set(Preference::LessonSteps, reached);
}

/// About what the step reads as on screen.
QString roughText(const LessonStep& step) {
  return qs(replaceLinks(step.text, [](const WrittenLink& link) {
    return std::string(link.text).append(link.scheme == kLessonScheme ? kFigureLetters : 0, 'n');
  }));
}

}  // namespace

size_t stepsReached(const Preferences& preferences, const std::string& kernel) {
  return preferences.get(Preference::LessonSteps).toMap().value(qs(kernel)).toUInt();
}

LessonCard::LessonCard(Models& models, Preferences& preferences)
    : Card(Tone::Accent),
      models_(&models),
      preferences_(&preferences),
      open_("&Lesson card"),
      heading_(new Label({}, TextSize::Heading)),
      origin_(new Label({}, TextSize::Small, Tone::Muted)),
      text_(new LessonText(models.experiment, &models.debug)),
      counter_(new Label({}, TextSize::Small, Tone::Muted)),
      back_(makeButton("Back", "lesson-back")),
      next_(makeButton("Next", "lesson-next", ButtonKind::Primary)),
      close_(makeButton("×", "lesson-close", ButtonKind::Quiet)) {
  setObjectName("lesson-card");
  setAccessibleName("Lesson card");
  open_.setObjectName("show-lesson-card");
  open_.setCheckable(true);
  heading_->setObjectName("lesson-heading");
  heading_->setElides(true);
  origin_->setObjectName("lesson-origin");
  origin_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  origin_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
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

  auto* top = new QHBoxLayout;
  top->addWidget(heading_);
  top->addWidget(origin_, 1);
  auto* words = new QVBoxLayout;
  words->setSpacing(kUnderLessonHeading);
  words->setContentsMargins(0, 0, kGap, 0);
  words->addStretch();
  words->addLayout(top);
  words->addWidget(text_);
  words->addStretch();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(kPadding + 2, kGap + 1, kGap / 2, kGap + 1);
  row->setSpacing(kGap);
  row->addLayout(words, 1);
  for (QWidget* control : std::initializer_list<QWidget*>{counter_, back_, next_, close_}) row->addWidget(control);

  connect(back_, &QPushButton::clicked, this, [this] { enter(step_ - 1); });
  connect(next_, &QPushButton::clicked, this, &LessonCard::goOn);
  connect(close_, &QPushButton::clicked, this, [this] { open_.setChecked(false); });
  connect(text_, &LessonText::figuresChanged, this, &LessonCard::fitText);
  connect(text_, &LessonText::viewWanted, this, &LessonCard::viewWanted);
  connect(&models.experiment.settings(), &SettingsModel::axesChanged, this, &LessonCard::followKernel);
  followKernel();
  connect(&open_, &QAction::toggled, this, &LessonCard::present);
  QTimer::singleShot(0, this, &LessonCard::present);
}

void LessonCard::followKernel() {
  const auto& kernel = models_->experiment.settings().manifest();
  if (kernel == text_->kernel()) return;
  text_->setKernel(kernel);
  steps_ = lessonSteps(*kernel);
  step_ = 0;
  open_.setEnabled(!steps_.empty());
  open_.setChecked(true);
  present();
}

void LessonCard::showStep(size_t step) {
  if (step >= steps_.size()) return;
  step_ = step;
  present();
}

void LessonCard::enter(size_t step) {
  if (step >= steps_.size()) return;
  showStep(step);
  const LessonStep entered = steps_[step];
  noteStepsReached(*preferences_, text_->kernel()->id, step_ + 1);
  if (!entered.entry.starts_with(kStepScheme)) models_->debug.setOn(false);
  if (!entered.entry.empty()) text_->follow(entered.entry);
  if (!entered.view.empty()) text_->follow(std::string(kViewScheme) + entered.view);
}

void LessonCard::goOn() {
  if (step_ + 1 < steps_.size()) {
    enter(step_ + 1);
  } else {
    Q_EMIT finished();
  }
}

void LessonCard::present() {
  const bool isOpen = !steps_.empty() && open_.isChecked();
  // Until it has been placed, showing it would open a window of its own.
  if (parentWidget() != nullptr || !isOpen) setVisible(isOpen);
  if (!isOpen) {
    Q_EMIT axesWanted({});
    return;
  }
  const LessonStep& step = steps_[step_];
  heading_->setText(qs(step.heading));
  text_->write(step.text);
  counter_->setText(qformat("{} of {}", step_ + 1, steps_.size()));
  if (step_ == 0 && back_->hasFocus()) next_->setFocus();
  back_->setEnabled(step_ > 0);
  next_->setText(step_ + 1 < steps_.size() ? "Next" : "Done");
  fitText();
  Q_EMIT axesWanted(step.axes);
}

/// Where the step's figures are from, in as many words as fit beside the heading. The text's tooltip always says it.
void LessonCard::showOrigin() {
  origin_->clear();
  text_->setToolTip({});
  if (text_->origin().isEmpty()) return;
  text_->setToolTip(plainTip(text_->originSentence()));
  const int room = text_->width() - heading_->sizeHint().width() - zoomed(2 * kGap);
  if (origin_->fontMetrics().horizontalAdvance(text_->origin()) <= room) origin_->setText(text_->origin());
}

/// If any step needs a second line, the card keeps room for one, so that the plots and the buttons stay where they are.
void LessonCard::fitText() {
  if (steps_.empty()) return;
  showOrigin();
  close_->setFixedWidth(zoomed(kLessonCloseWidth));
  const QFontMetrics metrics = text_->fontMetrics();
  const int width = text_->viewport()->width();
  const auto wraps = [&](const LessonStep& step) { return metrics.horizontalAdvance(roughText(step)) > width; };
  const int line = qCeil(QFontMetricsF(text_->font()).lineSpacing());
  const int least = std::ranges::any_of(steps_, wraps) ? 2 * line : line;
  const int wanted = qCeil(text_->document()->size().height());
  const int most = kMostLessonLines * line;
  text_->setVerticalScrollBarPolicy(wanted > most ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  text_->setFixedHeight(std::min(wanted, most));
  const QMargins margins = layout()->contentsMargins();
  setFixedHeight(margins.top() + heading_->sizeHint().height() + kUnderLessonHeading + std::clamp(wanted, least, most) +
                 margins.bottom());
}

bool LessonCard::eventFilter(QObject* watched, QEvent* event) {
  // The text is wrapped anew only after the event.
  if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange)
    QTimer::singleShot(0, this, &LessonCard::fitText);
  return Card::eventFilter(watched, event);
}

}  // namespace warpdial::ui
