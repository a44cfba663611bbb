#include "ui/controls/axis_control.h"

#include <QButtonGroup>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QLabel>
#include <QRadioButton>
#include <QSlider>

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

int nearestStop(const Knob& knob, int64_t value) {
  const auto nearest = std::ranges::min_element(knob.stops, {}, [&](int64_t stop) { return std::abs(stop - value); });
  return static_cast<int>(nearest - knob.stops.begin());
}

/// A knob's spin box. It holds a double, since a size may not fit in an int. Where single steps would be illegal or
/// useless, it steps between the knob's stops.
class KnobSpinBox : public QDoubleSpinBox {
 public:
  explicit KnobSpinBox(Knob knob) : knob_(std::move(knob)) {
    setDecimals(0);
    setRange(static_cast<double>(knob_.minimum), static_cast<double>(knob_.maximum));
    setKeyboardTracking(false);
    setAlignment(Qt::AlignRight);
    setFixedWidth(fontMetrics().horizontalAdvance("1073741824") + 26);
  }

  /// Undo is for the knobs as a whole, not for the digits in this box.
  bool event(QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return QDoubleSpinBox::event(event);
    const auto* key = static_cast<QKeyEvent*>(event);
    const bool undoes = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo) ||
                        (key->key() == Qt::Key_Y && key->modifiers() == Qt::ControlModifier);
    return !undoes && QDoubleSpinBox::event(event);
  }

  void stepBy(int steps) override {
    if (!knob_.onlyStops && !knob_.isSize) {
      QDoubleSpinBox::stepBy(steps);
      return;
    }
    const int stop = nearestStop(knob_, static_cast<int64_t>(value())) + steps;
    setValue(static_cast<double>(knob_.stops[std::clamp(stop, 0, static_cast<int>(knob_.stops.size()) - 1)]));
  }

 private:
  Knob knob_;
};

}  // namespace

AxisControl::AxisControl(Axis axis, QGridLayout& layout)
    : QObject(layout.parentWidget()), axis_(std::move(axis)), label_(new QLabel) {
  // A file's constants may have names of any length.
  const QFontMetrics metrics(label_->font());
  label_->setTextFormat(Qt::PlainText);
  label_->setText(metrics.elidedText(qs(axis_.knob.label), Qt::ElideMiddle, metrics.horizontalAdvance("BLOCK_ROWS")));
  const int row = layout.rowCount();
  QFont bold = label_->font();
  bold.setBold(true);
  label_->setMinimumWidth(QFontMetrics(bold).horizontalAdvance(label_->text()) + 2);
  layout.addWidget(label_, row, 0);
  widgets_.push_back(label_);
  if (axis_.knob.choices.empty()) {
    addSlider(layout, row);
  } else {
    addChoices(layout, row);
  }
  std::string tip = axis_.knob.help;
  if (axis_.knob.label == axis_.knob.id) tip += ": " + axis_.knob.id;
  for (QWidget* widget : widgets_) widget->setToolTip(plainTip(qs(tip)));
}

void AxisControl::addSlider(QGridLayout& layout, int row) {
  const Knob& knob = axis_.knob;
  slider_ = new QSlider(Qt::Horizontal);
  slider_->setObjectName(qs("slider:" + knob.id));
  slider_->setRange(0, static_cast<int>(knob.stops.size()) - 1);
  slider_->setPageStep(1);
  slider_->setMinimumWidth(70);
  spin_ = new KnobSpinBox(knob);
  spin_->setObjectName(qs("spin:" + knob.id));
  for (QWidget* widget : std::initializer_list<QWidget*>{slider_, spin_}) {
    widget->setAccessibleName(qs(knob.label));
    widgets_.push_back(widget);
  }
  layout.addWidget(slider_, row, 1);
  layout.addWidget(spin_, row, 2);
  connect(slider_, &QSlider::valueChanged, this, [this](int stop) { Q_EMIT moved(axis_.knob.stops[stop]); });
  connect(spin_, &QDoubleSpinBox::valueChanged, this, [this](double typed) {
    auto value = static_cast<int64_t>(typed);
    if (axis_.knob.onlyStops) value = axis_.knob.stops[nearestStop(axis_.knob, value)];
    Q_EMIT moved(value);
  });
}

void AxisControl::addChoices(QGridLayout& layout, int row) {
  const Knob& knob = axis_.knob;
  choices_ = new QButtonGroup(this);
  auto* buttons = new QGridLayout;
  buttons->setSpacing(2);
  for (int choice = 0; choice < std::ssize(knob.choices); ++choice) {
    auto* button = new QRadioButton(plainLabel(qs(knob.choices[choice])));
    button->setAccessibleName(qformat("{}: {}", knob.label, knob.choices[choice]));
    button->setObjectName(qformat("{}:{}", knob.id, knob.choices[choice]));
    choices_->addButton(button, choice);
    buttons->addWidget(button, choice / 2, choice % 2);
    widgets_.push_back(button);
  }
  layout.addLayout(buttons, row, 1, 1, 2);
  connect(choices_, &QButtonGroup::idClicked, this, [this](int choice) { Q_EMIT moved(choice); });
}

void AxisControl::show(int64_t value) {
  if (choices_ != nullptr) {
    choices_->button(static_cast<int>(value))->setChecked(true);
    return;
  }
  const QSignalBlocker quietSlider(slider_);
  const QSignalBlocker quietSpin(spin_);
  slider_->setValue(nearestStop(axis_.knob, value));
  // Setting the value that it already has would wipe out what the user is typing.
  if (spin_->value() != static_cast<double>(value)) spin_->setValue(static_cast<double>(value));
}

void AxisControl::setState(bool hasEffect, bool plotted) {
  for (QWidget* widget : widgets_) widget->setEnabled(hasEffect);
  QFont font = label_->font();
  font.setBold(plotted);
  label_->setFont(font);
}

}  // namespace warpdial::ui
