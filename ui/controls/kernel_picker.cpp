#include "ui/controls/kernel_picker.h"

#include <QAbstractItemView>
#include <QStylePainter>

#include <QStyledItemDelegate>
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"
#include "ui/start/course.h"

namespace warpdial::ui {

KernelPicker::KernelPicker(SettingsModel& settings) : settings_(&settings) {
  setObjectName("kernel");
  setAccessibleName("Kernel");
  setFrame(false);
  setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
  setItemDelegate(new QStyledItemDelegate(this));
  connect(this, &QComboBox::currentIndexChanged, this,
          [this](int index) { settings_->choose(courseOrder(settings_->kernels())[index]); });
  connect(&settings, &SettingsModel::kernelsChanged, this, &KernelPicker::listKernels);
  listKernels();
}

/// The list only ever grows, and it may be open, so its items are renamed in place.
void KernelPicker::listKernels() {
  const QSignalBlocker quiet(this);
  const Catalogue kernels = courseOrder(settings_->kernels());
  for (int i = 0; i < std::ssize(kernels); ++i) {
    const auto& kernel = kernels[i];
    const bool isSecondOfItsId = !kernel->isFile() && findKernel(kernels, kernel->id) != kernel;
    if (i == count()) addItem({});
    QString title = qs(kernel->title);
    if (isSecondOfItsId) title += " (as saved)";
    setItemText(i, title);
    setItemData(i, plainTip(qs(kernel->summary)), Qt::ToolTipRole);
    if (kernel == settings_->manifest()) setCurrentIndex(i);
  }
  setToolTip(plainTip(qs(settings_->manifest()->summary)));
  setMaxVisibleItems(count());
  updateGeometry();
}

QSize KernelPicker::sizeHint() const {
  const int text = QFontMetrics(fontOf(TextSize::Title)).horizontalAdvance(currentText());
  return {std::min(text, zoomed(210)) + zoomed(34), zoomed(32)};
}

QSize KernelPicker::minimumSizeHint() const { return sizeHint().boundedTo({zoomed(130), QWIDGETSIZE_MAX}); }

void KernelPicker::showPopup() {
  for (int i = 0; i < count(); ++i) setItemData(i, QSize(zoomed(240), zoomed(24)), Qt::SizeHintRole);
  view()->setMinimumWidth(zoomed(240));
  QComboBox::showPopup();
}

bool KernelPicker::event(QEvent* event) {
  // A turn of the wheel on its way to a plot must not change the kernel.
  return event->type() != QEvent::Wheel && QComboBox::event(event);
}

void KernelPicker::paintEvent(QPaintEvent* /*event*/) {
  QStylePainter painter(this);
  QStyleOptionComboBox option;
  initStyleOption(&option);
  painter.drawComplexControl(QStyle::CC_ComboBox, option);
  const QRect text = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
  painter.setFont(fontOf(TextSize::Title));
  painter.setPen(themeOf(*this).ink);
  painter.drawText(text, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(currentText(), Qt::ElideMiddle, text.width()));
}

}  // namespace warpdial::ui
