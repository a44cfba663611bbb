#include "ui/step/step_actions.h"

#include <QAbstractButton>
#include <QActionGroup>
#include <QApplication>
#include <QComboBox>
#include <QKeyEvent>
#include <QMenu>
#include <QSlider>
#include <QTabBar>

#include "engine/debug/step_frame.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

struct StepMove {
  Stride stride;
  const char* name;
  // Back, and then forward.
  std::array<const char*, 2> texts;
  std::array<const char*, 2> keys;
};

constexpr std::array kStepMoves{
    StepMove{
        .stride = Stride::Line, .name = "line", .texts = {"Previous line", "Next &line"}, .keys = {"Left", "Right"}},
    StepMove{.stride = Stride::OverCalls,
             .name = "over",
             .texts = {"Back over calls", "Forward &over calls"},
             .keys = {"Alt+Left", "Alt+Right"}},
    StepMove{.stride = Stride::Barrier,
             .name = "barrier",
             .texts = {"Previous barrier", "Next &barrier"},
             .keys = {"Shift+Left", "Shift+Right"}},
    StepMove{.stride = Stride::Breakpoint,
             .name = "breakpoint",
             .texts = {"Run back to a breakpoint", "&Run to a breakpoint"},
             .keys = {"Ctrl+Left", "Ctrl+Right"}},
    StepMove{
        .stride = Stride::AllTheWay, .name = "end", .texts = {"To the start", "To the &end"}, .keys = {"Home", "End"}},
};

/// Whether that kind of control has a use of its own for the key.
bool controlUsesKey(const QObject* control, int key) {
  if (key == Qt::Key_Space)
    return qobject_cast<const QAbstractButton*>(control) != nullptr ||
           qobject_cast<const QComboBox*>(control) != nullptr;
  const bool moves = key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Home || key == Qt::Key_End;
  return moves &&
         (qobject_cast<const QSlider*>(control) != nullptr || qobject_cast<const QTabBar*>(control) != nullptr);
}

}  // namespace

StepActions::StepActions(DebugModel& debug, QWidget* owner)
    : QObject(owner),
      debug_(&debug),
      owner_(owner),
      play_(add("play", "&Play", Qt::Key_Space)),
      clear_(add("clear-breakpoints", "&Clear all breakpoints", {})) {
  for (const StepMove& move : kStepMoves) {
    for (const Heading heading : {Heading::Back, Heading::Forward}) {
      const auto side = static_cast<size_t>(heading);
      const QString name = qformat("{}{}", heading == Heading::Back ? "back-" : "", move.name);
      QAction* action = add(name, move.texts[side], QKeySequence(move.keys[side]));
      connect(action, &QAction::triggered, this, [this, heading, move] { debug_->step(heading, move.stride); });
      moves_[{heading, move.stride}] = action;
    }
  }
  play_->setAutoRepeat(false);
  connect(play_, &QAction::triggered, this, [this] { debug_->setPlaying(!debug_->isPlaying()); });
  connect(clear_, &QAction::triggered, debug_, &DebugModel::clearBreakpoints);
  connect(debug_, &DebugModel::changed, this, &StepActions::enableActions);
  connect(debug_, &DebugModel::modeChanged, this, [this] {
    if (debug_->isOn()) {
      qApp->installEventFilter(this);
    } else {
      qApp->removeEventFilter(this);
    }
  });
  enableActions();
}

QAction* StepActions::add(const QString& name, const QString& text, const QKeySequence& key) {
  auto* action = new QAction(text, this);
  action->setObjectName("action:step-" + name);
  action->setShortcut(key);
  owner_->addAction(action);
  return action;
}

/// A move stays enabled at the end of the steps, or its key would fall to whichever widget has the focus.
void StepActions::enableActions() {
  for (const auto& [move, action] : moves_) action->setEnabled(debug_->isOn());
  play_->setEnabled(debug_->isOn());
  play_->setText(debug_->isPlaying() ? "&Pause" : "&Play");
  clear_->setEnabled(!debug_->breakpoints().empty());
}

void StepActions::fillMenu(QMenu& menu) {
  menu.addAction(play_);
  QMenu* speeds = menu.addMenu("&Speed of play");
  auto* group = new QActionGroup(speeds);
  for (const int steps : {1, 2, 8, 30}) {
    QAction* speed = speeds->addAction(qformat("{} a second", counted(steps, "step")), this,
                                       [this, steps] { debug_->setStepsPerSecond(steps); });
    speed->setObjectName(qformat("action:step-speed-{}", steps));
    speed->setCheckable(true);
    speed->setChecked(steps == DebugModel::kUsualStepsPerSecond);
    group->addAction(speed);
  }
  for (const StepMove& both : kStepMoves) {
    menu.addSeparator();
    menu.addActions({&move(Heading::Forward, both.stride), &move(Heading::Back, both.stride)});
  }
  menu.addSeparator();
  menu.addAction(clear_);
}

/// An editor keeps its keys by itself. A button or a slider does so only if the user has reached it with Tab, since a
/// click leaves the focus on one too.
bool StepActions::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::FocusIn && watched->isWidgetType()) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    tabbedTo_ = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason ? watched : nullptr;
  }
  if (event->type() != QEvent::ShortcutOverride || watched != tabbedTo_) return false;
  const auto* press = static_cast<QKeyEvent*>(event);
  if (press->modifiers() != Qt::NoModifier || !controlUsesKey(watched, press->key())) return false;
  event->accept();
  return true;
}

}  // namespace warpdial::ui
