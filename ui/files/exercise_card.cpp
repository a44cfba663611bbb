#include "ui/files/exercise_card.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

// Longer ones scroll.
constexpr int kMostTaskLines = 5;
constexpr int kMostHintLines = 3;
constexpr int kVerdictLines = 2;
constexpr int kMostVerdictLines = 4;
constexpr qsizetype kMostVerdictLetters = 400;

/// An exercise may come from a stranger, so it has no links, and its images are not read from anywhere.
class ExerciseText : public QTextBrowser {
 public:
  ExerciseText(const QString& name, const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setFrameShape(NoFrame);
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    document()->setDocumentMargin(0);
    viewport()->setAutoFillBackground(false);
  }

  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }
};

void writeMarkdown(QTextBrowser& text, const std::string& markdown) {
  QTextDocument& document = *text.document();
  document.setMarkdown(qs(markdown), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) |
                                         QTextDocument::MarkdownNoHTML);
  // Qt's own type for code is the system's, at a size that ignores the zoom.
  QTextCharFormat code;
  code.setFont(fontOf(TextSize::Code), QTextCharFormat::FontPropertiesSpecifiedOnly);
  QTextBlockFormat close;
  close.setTopMargin(0);
  close.setBottomMargin(0);
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    cursor.mergeBlockFormat(close);
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      if (!range.format.fontFixedPitch()) continue;
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(code);
    }
  }
}

void fitToLines(QTextBrowser& text, int mostLines) {
  const int wanted = qCeil(text.document()->size().height());
  const int most = mostLines * (qCeil(QFontMetricsF(text.font()).lineSpacing()) + 1);
  text.setVerticalScrollBarPolicy(wanted > most ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  text.setFixedHeight(std::min(wanted, most));
}

}  // namespace

ExerciseCard::ExerciseCard(PracticeModel& practice)
    : practice_(&practice),
      heading_(new Label({}, TextSize::Heading)),
      kind_(new Label({}, TextSize::Small, Tone::Muted)),
      hint_(makeButton({}, "exercise-hint")),
      again_(makeButton("Start again", "exercise-again", ButtonKind::Quiet)),
      save_(makeButton("Save as…", "exercise-save", ButtonKind::Quiet)),
      task_(new ExerciseText("exercise-task", "The task")),
      hints_(new ExerciseText("exercise-hints", "Hints")),
      marks_(new MarkRow),
      verdict_(new Label),
      show_(makeButton("Show it", "exercise-show")),
      step_(makeButton("Step there", "exercise-step")),
      next_(makeButton({}, "exercise-next", ButtonKind::Primary)) {
  setObjectName("exercise-card");
  setAccessibleName("Exercise");
  heading_->setObjectName("exercise-heading");
  heading_->setElides(true);
  kind_->setElides(true);
  verdict_->setObjectName("exercise-verdict");
  verdict_->setWordWrap(true);
  verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  verdict_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  again_->setToolTip("Put the starting code back. Undo (Ctrl+Z) brings yours back");
  save_->setToolTip("Save your answer as a .cu file, to hand in. Warpdial keeps it for you in any case");
  show_->setToolTip("Put the launch that fails into the pictures");
  step_->setToolTip("Step through the launch that fails, from where it goes wrong");
  for (QWidget* watched : {task_->viewport(), static_cast<QWidget*>(verdict_)}) watched->installEventFilter(this);
  layOut();
  hide();

  connect(hint_, &QPushButton::clicked, &practice, &PracticeModel::showNextHint);
  connect(again_, &QPushButton::clicked, &practice, &PracticeModel::startAgain);
  connect(save_, &QPushButton::clicked, this, &ExerciseCard::saveWanted);
  connect(next_, &QPushButton::clicked, this, &ExerciseCard::nextWanted);
  connect(step_, &QPushButton::clicked, &practice, &PracticeModel::stepToFailure);
  connect(show_, &QPushButton::clicked, &practice, &PracticeModel::showFailure);
  connect(marks_, &MarkRow::pressed, this, [this](size_t index) {
    const Exercise& exercise = *practice_->exercise();
    const size_t cases = exercise.cases.size();
    practice_->showCase(index < cases ? index : exercise.goals.at(index - cases).caseIndex);
  });
  connect(&practice, &PracticeModel::changed, this, &ExerciseCard::present);
}

void ExerciseCard::layOut() {
  auto* top = new QHBoxLayout;
  top->setSpacing(kGap / 2);
  top->addWidget(heading_);
  top->addSpacing(kGap / 2);
  top->addWidget(kind_);
  top->addStretch();
  for (QPushButton* button : {again_, save_, hint_}) top->addWidget(button);
  auto* bottom = new QHBoxLayout;
  bottom->setSpacing(kGap);
  bottom->addWidget(verdict_, 1);
  for (QPushButton* button : {show_, step_, next_}) bottom->addWidget(button);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding + 2, kGap, kPadding, kGap - 2);
  column->setSpacing(kGap / 2);
  column->addLayout(top);
  column->addWidget(task_);
  column->addWidget(hints_);
  column->addWidget(new Rule);
  column->addWidget(marks_);
  column->addLayout(bottom);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ExerciseCard::setNextTitle(const QString& title) {
  constexpr int kMostTitleWidth = 190;
  QString text = "Back to the course";
  if (!title.isEmpty())
    text = "Next: " + next_->fontMetrics().elidedText(title, Qt::ElideRight, zoomed(kMostTitleWidth));
  next_->setText(plainLabel(text));
}

void ExerciseCard::present() {
  setVisible(practice_->exercise() != nullptr);
  if (!practice_->exercise()) return;
  if (written_ != practice_->exercise() || writtenHints_ != practice_->hintsShown()) showWords();
  showMarks();
  showVerdict();
  fit();
}

void ExerciseCard::showWords() {
  written_ = practice_->exercise();
  writtenHints_ = practice_->hintsShown();
  if (!written_) return;
  const size_t all = written_->hints.size();
  heading_->setText(qs(written_->title));
  kind_->setText(qs(kExerciseKindLabels[written_->kind]));
  writeMarkdown(*task_, written_->task);
  // The newest comes first, as it is the one that was asked for.
  std::string hints;
  for (size_t i = writtenHints_; i > 0; --i) hints += fmt::format("**Hint {}.** {}\n\n", i, written_->hints[i - 1]);
  writeMarkdown(*hints_, hints);
  hints_->setVisible(writtenHints_ > 0);
  if (writtenHints_ == all && hint_->hasFocus()) hints_->setFocus();
  hint_->setText(writtenHints_ < all ? qformat("Hint ({} left)", all - writtenHints_) : "No more hints");
  hint_->setEnabled(writtenHints_ < all);
  hint_->setVisible(all > 0);
}

void ExerciseCard::showMarks() {
  std::vector<Mark> marks;
  if (const Judgement* judgement = practice_->judgement()) {
    marks = judgement->cases;
    marks.insert(marks.end(), judgement->goals.begin(), judgement->goals.end());
  } else {
    marks.reserve(written_->cases.size() + written_->goals.size());
    for (const ExerciseCase& one : written_->cases) marks.push_back({.title = one.title});
    for (const ExerciseGoal& goal : written_->goals) marks.push_back({.title = goal.title});
  }
  marks_->setMarks(marks, practice_->shownCase());
  // New widgets join the end of the Tab order, wherever they stand.
  QWidget* previous = hints_;
  for (QPushButton* pill : marks_->findChildren<QPushButton*>()) setTabOrder(std::exchange(previous, pill), pill);
}

void ExerciseCard::showVerdict() {
  const VerdictSummary verdict = practice_->verdict().value_or(VerdictSummary());
  const Judgement* last = practice_->lastJudgement();
  QString text = sentence(verdict.sentences);
  // The student may still be reading what to mend. An earlier pass is never repeated.
  if (practice_->isJudging() && last != nullptr && !last->passed) {
    text = qformat("{} Before this edit: {}", kChecking, last->message);
  } else if (practice_->isJudging()) {
    text = kChecking;
  } else if (practice_->judgement() == nullptr) {
    text = qformat("Not checked: {}", verdict.sentences);
  }
  verdict_->setToolTip(plainTip(text));
  if (text.size() > kMostVerdictLetters) text = text.left(kMostVerdictLetters) + "…";
  verdict_->setText(text);
  verdict_->setTone(std::array{Tone::Muted, Tone::Good, Tone::Warning, Tone::Bad}[static_cast<size_t>(verdict.kind)]);
  const auto failed = practice_->failedCase();
  show_->setVisible(failed && practice_->shownCase() != failed);
  step_->setVisible(failed && verdict.kind == VerdictSummary::Kind::Wrong);
  next_->setVisible(verdict.kind == VerdictSummary::Kind::Right);
}

/// The verdict keeps room for two lines, so that the plots do not jump while the student types.
void ExerciseCard::fit() {
  fitToLines(*task_, kMostTaskLines);
  fitToLines(*hints_, kMostHintLines);
  marks_->fitInto(task_->width());
  const QFontMetrics metrics = verdict_->fontMetrics();
  const int line = metrics.lineSpacing() + 1;
  const int wanted = metrics.boundingRect(0, 0, verdict_->width(), 0, Qt::TextWordWrap, verdict_->text()).height();
  verdict_->setFixedHeight(std::clamp(wanted, kVerdictLines * line, kMostVerdictLines * line));
  verdict_->setAlignment(wanted > verdict_->height() ? Qt::AlignTop : Qt::AlignVCenter);
}

bool ExerciseCard::eventFilter(QObject* watched, QEvent* event) {
  // The text is wrapped anew only after the event.
  if (event->type() == QEvent::FontChange) QTimer::singleShot(0, this, &ExerciseCard::showWords);
  if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange)
    QTimer::singleShot(0, this, &ExerciseCard::fit);
  return Card::eventFilter(watched, event);
}

}  // namespace warpdial::ui
