#include "ui/source/findings_view.h"

#include "ui/model/qt_text.h"
#include "ui/source/clickable_card.h"

namespace warpdial::ui {
namespace {

/// Room for the button that stands in the top right corner of every view.
constexpr int kCornerButton = 28;

Label* makeParagraph(const QString& text, TextSize size, Tone tone) {
  auto* label = new Label(text, size, tone);
  label->setWordWrap(true);
  label->setMinimumWidth(1);  // A long path must not widen the page.
  return label;
}

QLayout* makeOffer(QPushButton* button, const QString& text) {
  auto* row = new QHBoxLayout;
  row->setSpacing(kPadding);
  if (button != nullptr) row->addWidget(button);
  row->addWidget(makeParagraph(text, TextSize::Small, Tone::Muted), 1);
  return row;
}

}  // namespace

FindingsView::FindingsView(ExperimentModel& experiment, DebugModel& debug) : experiment_(&experiment), debug_(&debug) {
  setFrameShape(NoFrame);
  setObjectName("findings");
  setAccessibleName("Findings");
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  viewport()->setAutoFillBackground(false);
  ResultModel* results = &experiment.results();
  connect(results, &ResultModel::resultChanged, this, [this] { problem_.clear(); });
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::fixesChanged, &ResultModel::stopped})
    connect(results, signal, this, &FindingsView::refresh);
  connect(results, &ResultModel::checkChanged, this, [this] {
    if (!experiment_->scene().check.isRunning()) refresh();
  });
  connect(&experiment, &ExperimentModel::fileRead, this, [this] {
    if (experiment_->openedFile().manifest) return;
    problem_ = experiment_->openedFile().problem;
    refresh();
  });
}

void FindingsView::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  refresh();
}

void FindingsView::goTo(size_t index) {
  const Scene& scene = experiment_->scene();
  if (scene.result && index < scene.checked().findings.size())
    debug_->goToFinding(Finding(scene.checked().findings[index]));
}

QWidget* FindingsView::makeCard(const FindingsPage::Row& row) {
  auto* card = new ClickableCard(row.tone, [this, index = row.index] { goTo(index); });
  card->setObjectName(qformat("finding:{}", row.index));
  card->setAccessibleName(row.title + ", " + row.place);
  card->setAccessibleDescription(row.message);
  auto* heading = new QHBoxLayout;
  heading->addWidget(makeParagraph(row.title, TextSize::Strong, row.tone), 1);
  heading->addWidget(new Label(row.kind, TextSize::Small, Tone::Muted));
  if (!row.place.isEmpty()) {
    auto* place = new Label("Go to " + row.place + " ›", TextSize::Small, Tone::Accent);
    place->setElides(true);
    heading->addWidget(place);
  }
  auto* column = new QVBoxLayout(card);
  column->setContentsMargins(kPadding, kPadding - 2, kPadding, kPadding - 2);
  column->setSpacing(kGap - 2);
  heading->setSpacing(kPadding);
  column->addLayout(heading);
  column->addWidget(makeParagraph(row.message, TextSize::Body, Tone::Plain));
  for (const Remedy& remedy : row.remedies) {
    QPushButton* button = makeButton(plainLabel(remedy.label), "apply");
    button->setAccessibleDescription(remedy.detail);
    connect(button, &QPushButton::clicked, this, [this, remedy] { applyRemedy(remedy, *experiment_); });
    column->addLayout(makeOffer(button, remedy.detail));
  }
  if (row.remark.isEmpty()) return card;
  QPushButton* copy = nullptr;
  if (row.offersCopy) {
    copy = makeButton("Edit a copy", "copy-for-fixes");
    connect(copy, &QPushButton::clicked, this, &FindingsView::copyWanted);
  }
  column->addLayout(makeOffer(copy, row.remark));
  return card;
}

void FindingsView::refresh() {
  if (!isVisible()) return;
  const FindingsPage page = problem_.empty() ? describeFindings(*experiment_) : describeProblem(problem_);
  if (std::exchange(page_, page) == page) return;
  auto* sheet = new QWidget;
  auto* column = new QVBoxLayout(sheet);
  column->setContentsMargins(kPadding + 2, kPadding - 2, kPadding + 2, kPadding);
  column->setSpacing(kGap);
  Label* headline = makeParagraph(page.headline, TextSize::Heading, page.tone);
  headline->setObjectName("findings-headline");
  headline->setContentsMargins(0, 0, kCornerButton, 0);
  column->addWidget(headline);
  const auto addText = [&](const QStringList& lines, TextSize size, Tone tone) {
    if (lines.isEmpty()) return;
    Label* label = makeParagraph(lines.join('\n'), size, tone);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    column->addWidget(label);
  };
  addText(page.verdict, TextSize::Body, Tone::Plain);
  for (const FindingsPage::Row& row : page.rows) column->addWidget(makeCard(row));
  addText(page.notes, TextSize::Small, Tone::Muted);
  column->addStretch();

  // The text must not move under someone who is reading it. The old sheet's button may be what led here.
  const int place = verticalScrollBar()->value();
  if (widget() != nullptr && widget()->isAncestorOf(QApplication::focusWidget())) setFocus();
  if (QWidget* old = takeWidget()) old->deleteLater();
  setWidget(sheet);
  sheet->setAutoFillBackground(false);
  verticalScrollBar()->setValue(place);
}

}  // namespace warpdial::ui
