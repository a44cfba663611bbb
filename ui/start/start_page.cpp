#include "ui/start/start_page.h"

#include <QApplication>
#include <QBoxLayout>
#include <QFileInfo>
#include <QKeyEvent>
#include <QScrollArea>
#include <QScrollBar>
#include <QSvgRenderer>
#include <QTimer>

#include "engine/base/resources.h"
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/start/course_contents.h"
#include "ui/start/course_grid.h"

namespace warpdial::ui {
namespace {

constexpr int kStartSideWidth = 280;
constexpr int kStartSidePadding = 20;

class StartLogo : public QWidget {
 public:
  QSize sizeHint() const override { return {zoomed(36), zoomed(36)}; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    QSvgRenderer(qs(resource("resources/desktop/org.warpdial.Warpdial.svg")).toUtf8()).render(&painter);
  }
};

QScrollArea* makeStartScroller(const QString& name) {
  auto* area = new QScrollArea;
  area->setAccessibleName(name);
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  area->viewport()->setAutoFillBackground(false);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

Label* makeStartNote(const QString& text, TextSize size) {
  auto* note = new Label(text, size, Tone::Muted);
  note->setWordWrap(true);
  return note;
}

}  // namespace

StartPage::StartPage(Models& models, Preferences& preferences)
    : settings_(&models.experiment.settings()),
      preferences_(&preferences),
      progress_(preferences),
      side_(makeStartScroller("The chapters, and your own code")),
      scroller_(makeStartScroller("The course")),
      contents_(new CourseContents),
      open_(makeButton("Open my code…", "start-open")),
      back_(makeButton({}, "start-back")),
      noRecent_(makeStartNote("The files that you open will be here.", TextSize::Small)),
      intro_(new QVBoxLayout),
      ownCode_(new QVBoxLayout),
      recent_(new QVBoxLayout) {
  setObjectName("start-page");
  setAccessibleName("Start page");
  side_->setWidget(makeSide());
  side_->widget()->setAutoFillBackground(false);
  fitSide();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 1, 0, 0);
  row->setSpacing(1);
  row->addWidget(side_);
  row->addWidget(scroller_, 1);
  setFocusProxy(contents_);

  connect(contents_, &CourseContents::continued, this, [this] {
    const CourseStop next = progress_.nextStop(chapters_);
    open(next == CourseStop() ? CourseStop{.kernel = courseOrder(shownKernels_).front()} : next);
  });
  connect(contents_, &CourseContents::chapterWanted, this, [this](size_t chapter) {
    course_->firstCardOf(chapter)->setFocus();
    scroller_->verticalScrollBar()->setValue(course_->topOf(chapter));
  });
  connect(contents_, &CourseContents::resetWanted, this, [this] {
    progress_.reset();
    showProgress();
  });
  connect(open_, &QPushButton::clicked, this, &StartPage::openDialogWanted);
  connect(back_, &QPushButton::clicked, this, &StartPage::dismissed);
  connect(
      settings_, &SettingsModel::kernelsChanged, this,
      [this] {
        if (isVisible()) fillCourse();
      },
      Qt::QueuedConnection);
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*old*/, QWidget* now) {
    if (now != nullptr && scroller_->isAncestorOf(now)) scroller_->ensureWidgetVisible(now);
  });
}

void StartPage::setExercises(Exercises exercises) {
  exercises_ = std::move(exercises);
  if (isVisible()) fillCourse();
}

QWidget* StartPage::makeSide() {
  auto* name = new QHBoxLayout;
  name->addWidget(new StartLogo, 0, Qt::AlignVCenter);
  name->addWidget(new Label("Warpdial", TextSize::Headline), 1);
  back_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  recent_->setSpacing(0);
  intro_->addLayout(name);
  intro_->addWidget(makeStartNote("See what a GPU does with every thread. You need no GPU.", TextSize::Body));
  ownCode_->addWidget(new Rule);
  ownCode_->addWidget(open_);
  ownCode_->addWidget(
      makeStartNote("CUDA C++, PTX, a Triton script or a saved experiment. Or drop it here.", TextSize::Small));
  ownCode_->addWidget(back_);
  ownCode_->addSpacing(kGap / 2);
  ownCode_->addWidget(new Label("Recent files", TextSize::Heading));
  ownCode_->addWidget(noRecent_);

  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setSpacing(kGap / 2);
  column->addLayout(intro_);
  column->addWidget(contents_);
  column->addLayout(ownCode_);
  column->addLayout(recent_);
  column->addStretch();
  return side;
}

void StartPage::fitSide() {
  const int gap = zoomed(kGap);
  const int padding = zoomed(kStartSidePadding);
  side_->setFixedWidth(zoomed(kStartSideWidth));
  // A recent file's name lines up with the text above, and its highlight reaches past it.
  side_->widget()->layout()->setContentsMargins(padding - gap, padding, padding - gap, padding);
  intro_->setContentsMargins(gap, 0, gap, gap);
  ownCode_->setContentsMargins(gap, 0, gap, 0);
  for (QBoxLayout* part : {intro_, ownCode_}) part->setSpacing(gap);
}

void StartPage::fillCourse() {
  if (course_ == nullptr || shownKernels_ != settings_->catalogue() || shownExercises_ != exercises_) {
    shownKernels_ = settings_->catalogue();
    shownExercises_ = exercises_;
    chapters_ = chaptersOf(shownKernels_, shownExercises_);
    contents_->setChapters(chapters_);
    course_ = new CourseGrid(chapters_);
    scroller_->setWidget(course_);
    course_->setAutoFillBackground(false);
    connect(course_, &CourseGrid::chosen, this, &StartPage::open);
  }
  showProgress();
}

void StartPage::showProgress() {
  const CourseStop next = progress_.nextStop(chapters_);
  course_->showProgress(progress_, next);
  contents_->showProgress(progress_, next);
  // The cards have their places only once the page has its size.
  QTimer::singleShot(0, this, [this, next] {
    if (QWidget* card = course_->cardOf(next)) scroller_->ensureWidgetVisible(card, 0, zoomed(kStartSidePadding * 3));
  });
}

void StartPage::open(const CourseStop& stop) {
  if (stop.kernel) {
    Q_EMIT kernelWanted(stop.kernel);
  } else {
    Q_EMIT exerciseWanted(stop.exercise->id);
  }
}

void StartPage::fillRecent() {
  while (const QLayoutItem* item = recent_->takeAt(0)) {
    delete item->widget();
    delete item;
  }
  QWidget* last = back_;
  for (const QString& path : preferences_->get(Preference::RecentFiles).toStringList()) {
    if (!QFileInfo::exists(path)) continue;
    auto* row = new RecentRow(path);
    // Opening it may show this page again, which deletes the row.
    connect(
        row, &RecentRow::clicked, this, [this, path] { Q_EMIT fileWanted(QFile::encodeName(path).toStdString()); },
        Qt::QueuedConnection);
    recent_->addWidget(row);
    setTabOrder(std::exchange(last, row), row);
  }
  noRecent_->setVisible(recent_->count() == 0);
}

/// The side is paper, and the cards lie on the desk.
void StartPage::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  painter.fillRect(rect(), theme.edge);
  painter.fillRect(side_->geometry(), theme.paper);
  painter.fillRect(scroller_->geometry(), theme.desk);
}

void StartPage::showEvent(QShowEvent* /*event*/) {
  fillCourse();
  fillRecent();
  const QString title = fontMetrics().elidedText(qs(settings_->manifest()->title), Qt::ElideMiddle, zoomed(160));
  back_->setText("Back to " + plainLabel(title));
  back_->setVisible(!isFirst_);
}

void StartPage::hideEvent(QHideEvent* event) {
  if (!event->spontaneous()) isFirst_ = false;
}

void StartPage::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) fitSide();
}

void StartPage::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape && !isFirst_) {
    Q_EMIT dismissed();
  } else if (event->key() == Qt::Key_Up) {
    focusPreviousChild();
  } else if (event->key() == Qt::Key_Down) {
    focusNextChild();
  } else {
    event->ignore();
  }
}

}  // namespace warpdial::ui
