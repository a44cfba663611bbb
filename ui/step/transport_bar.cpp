#include "ui/step/transport_bar.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QSpinBox>

#include "engine/debug/step_frame.h"
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/step/step_actions.h"
#include "ui/step/timeline_slider.h"

namespace warpdial::ui {
namespace {

QString tipOfStepAction(const QAction& action) {
  return action.text().remove('&') + " (" + action.shortcut().toString(QKeySequence::NativeText) + ')';
}

}  // namespace

TransportBar::TransportBar(Models& models)
    : debug_(&models.debug),
      results_(&models.experiment.results()),
      actions_(new StepActions(models.debug, this)),
      runBack_(makeMoveButton("‹ Start", "step-run-back", Heading::Back, Stride::Breakpoint)),
      run_(makeMoveButton("End ›", "step-run", Heading::Forward, Stride::Breakpoint)),
      play_(makeButton("Play", "step-play", ButtonKind::Primary)),
      timeline_(new TimelineSlider(models.debug)),
      count_(new Label({}, TextSize::Small, Tone::Muted)),
      blockTitle_(new Label("Block")),
      notice_(new Label({}, TextSize::Small, Tone::Warning)) {
  setObjectName("transport-bar");
  play_->setToolTip("Play or pause (Space)");
  connect(play_, &QPushButton::clicked, &actions_->play(), &QAction::trigger);
  count_->setObjectName("step-count");
  count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  notice_->setObjectName("step-notice");
  notice_->setWordWrap(true);
  buttons_ = {runBack_,
              makeMoveButton("‹ Barrier", "step-back-barrier", Heading::Back, Stride::Barrier),
              makeMoveButton("‹ Line", "step-back-line", Heading::Back, Stride::Line),
              play_,
              makeMoveButton("Line ›", "step-line", Heading::Forward, Stride::Line),
              makeMoveButton("Barrier ›", "step-barrier", Heading::Forward, Stride::Barrier),
              run_};

  auto* row = new QHBoxLayout;
  row->setSpacing(kGap - 2);
  for (QPushButton* button : buttons_) row->addWidget(button);
  row->addSpacing(kGap);
  row->addWidget(timeline_, 1);
  row->addWidget(count_);
  row->addSpacing(kGap);
  row->addWidget(blockTitle_);
  for (unsigned axis = 0; axis < block_.size(); ++axis) {
    auto* box = block_[axis] = new QSpinBox;
    box->setObjectName(qformat("step-block-{}", kAxisNames[axis]));
    box->setAccessibleName(qformat("blockIdx.{}", kAxisNames[axis]));
    box->setToolTip(box->accessibleName());
    box->setKeyboardTracking(false);
    box->setMinimumWidth(zoomed(56));
    connect(box, &QSpinBox::valueChanged, this, &TransportBar::chooseBlock);
    connect(box, &QSpinBox::editingFinished, this, [this, box] {
      if (box->hasFocus()) timeline_->setFocus();
    });
    row->addWidget(box);
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding, kGap, kPadding, kGap);
  column->setSpacing(2);
  column->addWidget(notice_);
  column->addLayout(row);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  setFocusProxy(timeline_);

  connect(debug_, &DebugModel::changed, this, &TransportBar::showStep);
  fitButtons();
  showStep();
}

QPushButton* TransportBar::makeMoveButton(const QString& text, const QString& name, Heading heading, Stride stride) {
  QAction& action = actions_->move(heading, stride);
  QPushButton* button = makeButton(text, name);
  button->setToolTip(tipOfStepAction(action));
  button->setAutoRepeat(stride == Stride::Line);
  connect(button, &QPushButton::clicked, &action, &QAction::trigger);
  return button;
}

void TransportBar::fillMenu(QMenu& menu) { actions_->fillMenu(menu); }

/// A button whose text changes has the room for its longest, so that none moves from under the pointer.
void TransportBar::fitButtons() {
  const auto fit = [](QPushButton* button, const QString& longest) {
    const QString text = button->text();
    button->setText(longest);
    button->setFixedWidth(button->sizeHint().width());
    button->setText(text);
  };
  fit(play_, " Pause ");
  fit(runBack_, "‹ Breakpoint");
  fit(run_, "Breakpoint ›");
}

void TransportBar::changeEvent(QEvent* event) {
  Card::changeEvent(event);
  // The buttons get their fonts after this widget does.
  if (event->type() == QEvent::FontChange) QTimer::singleShot(0, this, &TransportBar::fitButtons);
}

void TransportBar::showStep() {
  const debug::StepFrame* frame = debug_->frame();
  play_->setText(debug_->isPlaying() ? "Pause" : "Play");
  runBack_->setText(debug_->hasBreakpointAhead(Heading::Back) ? "‹ Breakpoint" : "‹ Start");
  run_->setText(debug_->hasBreakpointAhead(Heading::Forward) ? "Breakpoint ›" : "End ›");
  for (QPushButton* button : buttons_) button->setEnabled(frame != nullptr);
  timeline_->showStep();
  notice_->setText(qs(debug_->notice()));
  notice_->setVisible(!notice_->text().isEmpty());
  showBlock();
  if (frame == nullptr) {
    count_->clear();
    return;
  }

  const std::string steps = grouped(frame->timeline->end());
  count_->setFixedWidth(count_->fontMetrics().horizontalAdvance(qformat("step {0} of {0}", steps)) + zoomed(kGap));
  if (frame->moment == frame->timeline->end()) {
    count_->setText("the end");
  } else {
    count_->setText(qformat("step {} of {}", grouped(frame->moment + 1), steps));
  }
}

/// While another block is on its way, the boxes keep what the user has put in them.
void TransportBar::showBlock() {
  const debug::StepFrame* frame = debug_->frame();
  const auto& result = results_->scene().result;
  const Dim3 grid = result ? result->plan.launch().grid : Dim3();
  blockTitle_->setVisible(grid.count() > 1);
  for (unsigned axis = 0; axis < block_.size(); ++axis) {
    QSpinBox& box = *block_[axis];
    const QSignalBlocker blocker(box);
    box.setVisible(grid[axis] > 1);
    if (const int last = static_cast<int>(grid[axis] - 1); box.maximum() != last) box.setMaximum(last);
    if (frame == nullptr) continue;
    if (const auto at = static_cast<int>(grid.position(frame->block)[axis]); box.value() != at) box.setValue(at);
  }
}

void TransportBar::chooseBlock() {
  if (const auto& result = results_->scene().result)
    debug_->chooseBlock(
        result->plan.launch().grid.index(Dim3(block_[0]->value(), block_[1]->value(), block_[2]->value())));
}

}  // namespace warpdial::ui
