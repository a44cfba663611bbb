#include "ui/controls/axis_control.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QKeyEvent>
#include <QSlider>

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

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
    setButtonSymbols(NoButtons);
  }

  /// Wide enough for most values. It grows only for a longer one, since that moves the slider's end.
  QSize sizeHint() const override {
    const auto digits = std::max(static_cast<int>(text().size()), knob_.isSize ? 9 : 7);
    return {digits * fontMetrics().horizontalAdvance('0') + zoomed(14), QDoubleSpinBox::sizeHint().height()};
  }
  QSize minimumSizeHint() const override { return sizeHint(); }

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

bool fitsInOneRow(const std::vector<std::string>& choices) {
  constexpr size_t kMostLetters = 60;
  return join(choices, "    ").size() <= kMostLetters;
}

}  // namespace

AxisControl::AxisControl(Axis axis, QGridLayout& layout, QWidget* beside)
    : QObject(layout.parentWidget()), axis_(std::move(axis)), label_(new Label) {
  // A file's constants may have names of any length.
  const QFontMetrics metrics(label_->font());
  label_->setText(
      metrics.elidedText(qs(axis_.knob.label), Qt::ElideMiddle, metrics.horizontalAdvance("BLOCK_COLUMNS")));
  label_->setMinimumWidth(std::max(zoomed(66), metrics.horizontalAdvance(label_->text())));
  const int row = layout.rowCount();
  layout.addWidget(label_, row, 0);
  widgets_.push_back(label_);
  if (axis_.knob.choices.empty()) {
    addSlider(layout, row, beside);
  } else if (fitsInOneRow(axis_.knob.choices)) {
    addSegments(layout, row);
  } else {
    addList(layout, row);
  }
  std::string tip = axis_.knob.help;
  if (axis_.knob.label == axis_.knob.id) tip += ": " + axis_.knob.id;
  for (QWidget* widget : widgets_) {
    if (widget != beside) widget->setToolTip(plainTip(qs(tip)));
    widget->installEventFilter(this);
  }
}

void AxisControl::addSlider(QGridLayout& layout, int row, QWidget* beside) {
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
  layout.addWidget(slider_, row, 1, 1, beside != nullptr ? 1 : 2);
  if (beside != nullptr) layout.addWidget(widgets_.emplace_back(beside), row, 2);
  layout.addWidget(spin_, row, 3);
  connect(slider_, &QSlider::valueChanged, this, [this](int stop) { Q_EMIT moved(axis_.knob.stops[stop]); });
  connect(spin_, &QDoubleSpinBox::valueChanged, this, [this](double typed) {
    auto value = static_cast<int64_t>(typed);
    if (axis_.knob.onlyStops) value = axis_.knob.stops[nearestStop(axis_.knob, value)];
    Q_EMIT moved(value);
  });
}

void AxisControl::addSegments(QGridLayout& layout, int row) {
  const Knob& knob = axis_.knob;
  segments_ = new SegmentedControl;
  for (const std::string& choice : knob.choices) {
    QPushButton* button = segments_->add(plainLabel(qs(choice)), qformat("{}:{}", knob.id, choice));
    button->setAccessibleName(qformat("{}: {}", knob.label, choice));
    button->setMinimumWidth(zoomed(30));
  }
  layout.addWidget(widgets_.emplace_back(segments_), row, 1, 1, kColumns - 1, Qt::AlignLeft);
  connect(&segments_->group(), &QButtonGroup::idClicked, this, &AxisControl::moved);
}

void AxisControl::addList(QGridLayout& layout, int row) {
  list_ = new QComboBox;
  list_->setObjectName(qs("choices:" + axis_.knob.id));
  list_->setAccessibleName(qs(axis_.knob.label));
  list_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  for (const std::string& choice : axis_.knob.choices) list_->addItem(qs(choice));
  layout.addWidget(widgets_.emplace_back(list_), row, 1, 1, kColumns - 1);
  connect(list_, &QComboBox::activated, this, &AxisControl::moved);
}

void AxisControl::show(int64_t value) {
  if (segments_ != nullptr) {
    segments_->group().button(static_cast<int>(value))->setChecked(true);
    return;
  }
  if (list_ != nullptr) {
    list_->setCurrentIndex(static_cast<int>(value));
    return;
  }
  const QSignalBlocker quietSlider(slider_);
  const QSignalBlocker quietSpin(spin_);
  slider_->setValue(nearestStop(axis_.knob, value));
  // Setting the value that it already has would wipe out what the user is typing.
  if (spin_->value() != static_cast<double>(value)) spin_->setValue(static_cast<double>(value));
  if (spin_->sizeHint().width() > spin_->width()) spin_->updateGeometry();
}

void AxisControl::setState(bool hasEffect, bool plotted) {
  for (QWidget* widget : widgets_) widget->setEnabled(hasEffect);
  if (!hasEffect) {
    label_->setTone(Tone::Muted);
    return;
  }
  label_->setTone(plotted ? Tone::Accent : Tone::Plain);
}

void AxisControl::setFolded(bool folded) {
  for (QWidget* widget : widgets_) widget->setHidden(folded);
}

bool AxisControl::eventFilter(QObject* /*watched*/, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Enter || type == QEvent::FocusIn) Q_EMIT pointedAt(true);
  if (type == QEvent::Leave || type == QEvent::FocusOut) Q_EMIT pointedAt(false);
  return false;
}

}  // namespace warpdial::ui
