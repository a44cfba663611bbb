#include "ui/step/threads_card.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QVBoxLayout>

#include "ui/model/qt_text.h"
#include "ui/step/thread_rows.h"
#include "ui/step/thread_table.h"

namespace warpdial::ui {
namespace {

/// The call stack where there is one, and otherwise how many threads take the step.
std::string summariseThreads(const debug::StepFrame& frame) {
  if (frame.calls.size() > 1) {
    std::vector<std::string> calls;
    calls.reserve(frame.calls.size());
    for (const debug::CallPlace& call : frame.calls) calls.push_back(fmt::format("{}:{}", call.function, call.line));
    return join(calls, " › ");
  }
  if (frame.moment == frame.timeline->end()) return {};
  const unsigned running = frame.timeline->steps[frame.moment].threads;
  if (running == frame.places.size() && running > 1)
    return fmt::format("all {} run line {}", grouped(running), frame.line());
  return fmt::format("{} of {} {} line {}", grouped(running), grouped(frame.places.size()),
                     running == 1 ? "runs" : "run", frame.line());
}

}  // namespace

ThreadsCard::ThreadsCard(Models& models)
    : debug_(&models.debug),
      results_(&models.experiment.results()),
      summary_(new Label({}, TextSize::Small, Tone::Muted)),
      whyNoVariables_(new Label({}, TextSize::Small, Tone::Warning)),
      table_(new ThreadTableView(models.debug)),
      watch_(new QLineEdit),
      refusal_(new Label({}, TextSize::Small, Tone::Bad)) {
  setObjectName("threads-card");
  summary_->setObjectName("threads-summary");
  summary_->setElides(true);
  summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  whyNoVariables_->setObjectName("why-no-variables");
  refusal_->setObjectName("watch-refusal");
  for (Label* label : {whyNoVariables_, refusal_}) {
    label->setWordWrap(true);
    label->hide();
  }
  watch_->setObjectName("watch");
  watch_->setAccessibleName("An expression to watch");
  watch_->setPlaceholderText("Watch an expression, such as s[t + 1]…");
  watch_->setMaxLength(400);
  watch_->setFrame(false);

  QPushButton* more = makeButton("⋯", "threads-menu", ButtonKind::Quiet);
  more->setAccessibleName("Watches");
  more->setFixedSize(28, 24);
  auto* menu = new QMenu(this);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillWatchMenu(*menu); });
  connect(more, &QPushButton::clicked, this,
          [menu, more] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });

  auto* heading = new QHBoxLayout;
  heading->setSpacing(kGap);
  heading->addWidget(new Label("Threads", TextSize::Heading));
  heading->addWidget(summary_, 1);
  heading->addWidget(more);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding, kGap, kGap, kGap / 2);
  column->setSpacing(2);
  column->addLayout(heading);
  column->addWidget(whyNoVariables_);
  column->addWidget(table_, 1);
  column->addWidget(refusal_);
  column->addWidget(watch_);
  setFocusProxy(table_);

  // The table takes the focus back, so that the arrow keys step again.
  connect(watch_, &QLineEdit::returnPressed, this, [this] {
    if (debug_->frame() == nullptr) return;
    debug_->addWatch(watch_->text().toStdString());
    watch_->clear();
    table_->setFocus();
  });
  connect(watch_, &QLineEdit::textChanged, refusal_, &QWidget::hide);
  connect(debug_, &DebugModel::watchRefused, this, &ThreadsCard::showRefusal);
  connect(debug_, &DebugModel::changed, this, &ThreadsCard::showStep);
  connect(results_, &ResultModel::kernelChanged, watch_, &QLineEdit::clear);
  showStep();
}

void ThreadsCard::showStep() {
  const debug::StepFrame* frame = debug_->frame();
  table_->showFrame(frame != nullptr ? results_->scene().step : nullptr);
  summary_->setText(frame != nullptr ? qs(summariseThreads(*frame)) : QString());
  const bool lacksVariables = frame != nullptr && !frame->whyNoVariables.empty();
  if (lacksVariables) whyNoVariables_->setText(qs(frame->whyNoVariables));
  whyNoVariables_->setVisible(lacksVariables);
}

void ThreadsCard::showRefusal(const std::string& expression, const std::string& reason) {
  if (watch_->text().isEmpty()) watch_->setText(qs(expression));
  watch_->setFocus();
  refusal_->setText(sentence(reason));
  refusal_->show();
}

void ThreadsCard::fillWatchMenu(QMenu& menu) {
  menu.clear();
  const ThreadRows& rows = table_->rows();
  for (int index = 1; index < rows.columnCount(); ++index) {
    const debug::ThreadTable::Column& column = *rows.columnAt(index);
    const std::string expression = column.expression;
    if (column.kind == debug::ThreadTable::Kind::Watch) {
      menu.addAction(plainLabel("Stop watching " + qs(expression)), this,
                     [this, expression] { debug_->removeWatch(expression); });
    } else if (column.kind == debug::ThreadTable::Kind::Element) {
      menu.addAction(plainLabel("Keep watching " + qs(expression)), this,
                     [this, expression] { debug_->addWatch(expression); });
    }
  }
  menu.addSeparator();
  menu.addAction("&Watch an expression…", watch_, qOverload<>(&QWidget::setFocus));
  QAction* copy = menu.addAction("&Copy this thread's values", this, [this] {
    const ThreadRows& shown = table_->rows();
    QString text;
    for (int index = 0; index < shown.columnCount(); ++index) {
      const QString value = shown.index(static_cast<int>(debug_->chosenThread()), index).data().toString();
      if (!value.isEmpty())
        text += shown.headerData(index, Qt::Horizontal, Qt::DisplayRole).toString() + " = " + value + '\n';
    }
    QApplication::clipboard()->setText(text);
  });
  copy->setEnabled(rows.frame() != nullptr);
}

}  // namespace warpdial::ui
