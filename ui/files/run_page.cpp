#include "ui/files/run_page.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QProgressBar>
#include <QSplitter>
#include <QToolButton>

#include "ui/model/qt_text.h"
#include "ui/shell/verdict_colours.h"

namespace warpdial::ui {
namespace {

QWidget* underHeading(const QString& title, QWidget* contents, QWidget* beside = nullptr) {
  auto* section = new QWidget;
  auto* heading = new Label(title, TextSize::Heading);
  auto* row = new QHBoxLayout;
  row->addWidget(heading);
  if (beside != nullptr) row->addWidget(beside, 1);
  auto* column = new QVBoxLayout(section);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(contents, 1);
  contents->setMinimumHeight(32);
  return section;
}

}  // namespace

RunPage::RunPage(ProgramModel& program)
    : program_(&program),
      verdictCard_(new Card),
      verdict_(new Label({}, TextSize::Strong)),
      summary_(new QLabel),
      progress_(new QProgressBar),
      notices_(new Banners),
      timeline_(new RunTimeline(program)),
      sections_(new QSplitter(Qt::Vertical)),
      table_(new LaunchTable(program)),
      findings_(new RunFindings(program)),
      output_(new RunOutput(program)),
      filler_(new QWidget) {
  verdict_->setObjectName("run-verdict");
  auto* inCard = new QHBoxLayout(verdictCard_);
  inCard->setContentsMargins(kPadding, 4, kPadding, 4);
  inCard->addWidget(verdict_);
  summary_->setObjectName("run-summary");
  summary_->setTextFormat(Qt::PlainText);
  summary_->setWordWrap(true);
  summary_->setMinimumWidth(120);
  summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  progress_->setAccessibleName("The program's progress");
  progress_->setTextVisible(false);
  progress_->setFixedSize(120, 12);
  auto* heading = new QHBoxLayout;
  heading->addWidget(verdictCard_, 0, Qt::AlignVCenter);
  heading->addWidget(progress_);
  heading->addWidget(summary_, 1);

  auto* save = new QToolButton;
  save->setText("Save…");
  save->setToolTip("Save all of the output as a text file");
  save->setAutoRaise(true);
  connect(save, &QToolButton::clicked, output_, &RunOutput::askAndSave);
  table_->setMinimumHeight(44);
  sections_->setChildrenCollapsible(false);
  sections_->addWidget(table_);
  sections_->addWidget(underHeading("Findings", findings_));
  auto* besideOutput = new QWidget;
  auto* hint = new Label("Warpdial cannot tell whether it is right. If it is not, pick a launch and press Step.",
                         TextSize::Small, Tone::Muted);
  hint->setElides(true);
  auto* hintRow = new QHBoxLayout(besideOutput);
  hintRow->setContentsMargins(kGap, 0, 0, 0);
  hintRow->addWidget(hint, 1);
  hintRow->addWidget(save);
  sections_->addWidget(underHeading("Printed text", output_, besideOutput));

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 6, 6, 0);
  layout->addLayout(heading);
  layout->addWidget(notices_);
  layout->addWidget(timeline_);
  layout->addWidget(sections_, 1);
  layout->addWidget(filler_, 1);
  setFocusProxy(table_);

  sections_->installEventFilter(this);
  connect(sections_, &QSplitter::splitterMoved, this, [this] { userHasSized_ = true; });
  for (const auto signal : {&QTreeView::expanded, &QTreeView::collapsed})
    connect(table_, signal, this, &RunPage::shareHeight);
  connect(&program, &ProgramModel::runChanged, this, &RunPage::showRun);
  connect(&program, &ProgramModel::changed, this, &RunPage::showNotices);
}

void RunPage::showRun() {
  if (!isVisible() && program_->isRunning()) return;
  showHeading();
  timeline_->showRun();
  table_->showRun();
  findings_->showRun();
  output_->showRun();
  const auto& run = program_->run();
  const bool hasLaunches = run && run->launchCount > 0;
  timeline_->setVisible(hasLaunches);
  table_->setVisible(hasLaunches);
  findings_->parentWidget()->setVisible(!findings_->isEmpty());
  output_->parentWidget()->setVisible(run != nullptr);
  sections_->setVisible(run || !findings_->isEmpty());
  filler_->setVisible(sections_->isHidden());
  layout()->activate();
  shareHeight();
}

void RunPage::showHeading() {
  const ProgramProgress* progress = program_->progress();
  const auto& run = program_->run();
  VerdictText verdict;
  std::string summary = "A script has no picture until it has run. Press Run, above its source.";
  if (!program_->canRun()) summary = "A saved script is never run. To run it, save its source and open that.";
  if (progress != nullptr) {
    constexpr int kSteps = 1000;
    summary = describeProgress(*progress);
    const bool knowsShare = !progress->kernel.empty() && progress->finishedBlocks > 0 && progress->blocks > 0;
    progress_->setRange(0, knowsShare ? kSteps : 0);
    if (knowsShare) progress_->setValue(static_cast<int>(1.0 * kSteps * progress->finishedBlocks / progress->blocks));
  } else if (!program_->problem().empty()) {
    verdict = {.verdict = LaunchVerdict::Errors, .label = "Not run"};
    summary = "The program could not be built or started.";
    if (run) summary += " The launches and the output are those of the run before.";
  } else if (run) {
    verdict = runVerdictText(*run);
    summary = describeRun(*run, program_->isSavedRun());
  }
  summary_->setText(qs(fmt::format("{:.600}", summary)));
  progress_->setVisible(progress != nullptr);
  verdict_->setText(qs(verdict.label));
  verdict_->setTone(toneOfVerdict(verdict));
  verdictCard_->setTone(toneOfVerdict(verdict));
  verdictCard_->setVisible(!verdict.label.empty());
}

void RunPage::showNotices() {
  std::string stale;
  if (!program_->isRunning()) stale = program_->whyStale();
  if (std::exchange(staleNotice_, stale) != stale) {
    notices_->withdraw("stale");
    std::vector<Banners::Choice> choices;
    if (program_->canRun())
      choices.push_back({.name = "run-again", .text = "Run again", .run = [this] { program_->start(); }});
    if (!stale.empty()) notices_->post("stale", qs("Stale. " + stale), choices);
  }
  const auto unavailable = program_->unavailable().value_or(ProgramModel::Unavailable());
  if (std::exchange(launchNotice_, unavailable.reason) != unavailable.reason) {
    notices_->withdraw("not-kept");
    std::vector<Banners::Choice> choices;
    if (unavailable.canBeKept)
      choices.push_back({.name = "keep-launch",
                         .text = "Run again, keeping it",
                         .run = [this, index = unavailable.index] { program_->runAgainKeeping(index); }});
    if (!unavailable.reason.empty()) notices_->post("not-kept", qs(unavailable.reason), choices);
  }
}

/// The table and the findings get what they need, up to a share each, and the output has the rest.
void RunPage::shareHeight() {
  if (userHasSized_) return;
  const int whole = sections_->height();
  const int heading = fontMetrics().height() + 4;
  int findings = 0;
  if (!findings_->isEmpty()) findings = heading + findings_->wholeHeight(sections_->width());
  const int output = std::min(whole / 4, 2 * heading + (output_->blockCount() + 1) * fontMetrics().height());
  int table = 0;
  if (!table_->isHidden()) table = std::min(table_->wholeHeight(), whole - output - std::min(findings, whole / 3));
  findings = std::min(findings, whole - output - table);
  const int handles = 2 * sections_->handleWidth();
  sections_->setSizes({table, findings, std::max(1, whole - table - findings - handles)});
}

void RunPage::showEvent(QShowEvent* /*event*/) { showRun(); }

/// A notice that comes or goes changes the room that the sections have, as does the window's size.
bool RunPage::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) shareHeight();
  return false;
}

}  // namespace warpdial::ui
