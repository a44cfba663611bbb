#include "ui/start/course_contents.h"

#include <QBoxLayout>

#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

QString describeNextStop(const CourseProgress& progress, const CourseStop& next) {
  if (next.exercise) return qformat("Exercise: {}", next.exercise->title);
  if (!next.kernel) return "You have finished the whole course.";
  if (!progress.hasBegun()) return "It begins with your first kernel. All that you need is a little C.";
  const size_t steps = lessonSteps(*next.kernel).size();
  const size_t step = std::min(progress.ofLesson(next.kernel->id).step + 1, steps);
  return qformat("{}, step {} of {}", next.kernel->title, step, steps);
}

}  // namespace

CourseContents::CourseContents()
    : continue_(makeButton({}, "start-continue", ButtonKind::Primary)),
      next_(new Label({}, TextSize::Small, Tone::Muted)),
      total_(new Label({}, TextSize::Small, Tone::Muted)),
      reset_(makeButton("Reset…", "start-reset", ButtonKind::Link)),
      top_(new QVBoxLayout),
      list_(new QVBoxLayout),
      bottom_(new QHBoxLayout) {
  next_->setObjectName("start-next");
  total_->setObjectName("start-total");
  for (Label* label : {next_, total_}) label->setWordWrap(true);
  reset_->setAccessibleName("Reset your progress");
  reset_->setToolTip("Forget your progress, and start the course afresh");
  top_->addWidget(continue_);
  top_->addWidget(next_);
  list_->setSpacing(0);
  bottom_->addWidget(total_, 1);
  bottom_->addWidget(reset_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(kGap / 2);
  for (QBoxLayout* part : {top_, list_, bottom_}) column->addLayout(part);
  fitMargins();
  setFocusProxy(continue_);

  connect(continue_, &QPushButton::clicked, this, &CourseContents::continued);
  connect(reset_, &QPushButton::clicked, this, [this] {
    const auto answer = ask(this, "Reset your progress",
                            "Forget the steps that you reached, your predictions, and which lessons and exercises are "
                            "done? The code that you wrote stays.",
                            QMessageBox::Reset | QMessageBox::Cancel);
    if (answer != QMessageBox::Reset) return;
    continue_->setFocus();
    Q_EMIT resetWanted();
  });
}

void CourseContents::setChapters(const std::vector<Chapter>& chapters) {
  chapters_ = chapters;
  qDeleteAll(std::exchange(rows_, {}));
  QWidget* last = continue_;
  for (size_t index = 0; index < chapters.size(); ++index) {
    ChapterRow* row = rows_.emplace_back(new ChapterRow(index + 1, qs(chapters[index].title)));
    connect(row, &ChapterRow::clicked, this, [this, index] { Q_EMIT chapterWanted(index); });
    list_->addWidget(row);
    setTabOrder(std::exchange(last, row), row);
  }
}

void CourseContents::showProgress(const CourseProgress& progress, const CourseStop& next) {
  Chapter whole;
  for (size_t index = 0; index < chapters_.size(); ++index) {
    rows_[index]->showProgress(progress.ofChapter(chapters_[index]));
    std::ranges::copy(chapters_[index].kernels, std::back_inserter(whole.kernels));
    std::ranges::copy(chapters_[index].exercises, std::back_inserter(whole.exercises));
  }
  total_->setText(progress.ofChapter(whole).describe().replace(" · ", progress.hasBegun() ? "\n" : " · "));
  next_->setText(describeNextStop(progress, next));
  continue_->setText(progress.hasBegun() ? "Continue" : "Start the course");
  if (next == CourseStop()) continue_->setText("Take it again");
  reset_->setVisible(progress.hasBegun());
}

/// A chapter's title lines up with the text around it, and its highlight reaches past it.
void CourseContents::fitMargins() {
  const int gap = zoomed(kGap);
  top_->setContentsMargins(gap, 0, gap, gap / 2);
  top_->setSpacing(gap);
  bottom_->setContentsMargins(gap, 0, 0, 0);
}

void CourseContents::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) fitMargins();
}

}  // namespace warpdial::ui
