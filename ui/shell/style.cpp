#include "ui/shell/style.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QMenu>

#include "ui/shell/appearance.h"
#include "ui/shell/fonts.h"
#include "ui/shell/style_painter.h"

namespace warpdial::ui {
namespace {

int controlHeight(const QStyleOption& option) { return option.fontMetrics.height() + zoomed(10); }

/// The text field of a spin box or a combo box, whose frame is its parent's.
bool isInnerField(const QWidget* widget) {
  const QWidget* parent = widget != nullptr ? widget->parentWidget() : nullptr;
  return qobject_cast<const QAbstractSpinBox*>(parent) != nullptr || qobject_cast<const QComboBox*>(parent) != nullptr;
}

/// A scroll bar has no arrows, so its groove is all of it.
QRect scrollBarPart(const QStyleOptionSlider& bar, QStyle::SubControl part) {
  const bool isAcross = bar.orientation == Qt::Horizontal;
  const int whole = isAcross ? bar.rect.width() : bar.rect.height();
  const double share = bar.pageStep / std::max(1.0, 1.0 * bar.maximum - bar.minimum + bar.pageStep);
  const int length = std::min(whole, std::max(zoomed(24), qRound(share * whole)));
  const int start =
      QStyle::sliderPositionFromValue(bar.minimum, bar.maximum, bar.sliderPosition, whole - length, bar.upsideDown);
  const auto stretch = [&](int from, int to) {
    if (isAcross) return QRect(from, 0, to - from, bar.rect.height());
    return QRect(0, from, bar.rect.width(), to - from);
  };
  switch (part) {
    case QStyle::SC_ScrollBarGroove: return stretch(0, whole);
    case QStyle::SC_ScrollBarSubPage: return stretch(0, start);
    case QStyle::SC_ScrollBarSlider: return stretch(start, start + length);
    case QStyle::SC_ScrollBarAddPage: return stretch(start + length, whole);
    default: return {};
  }
}

QRect comboBoxPart(const QRect& box, QStyle::SubControl part) {
  const int arrow = zoomed(22);
  if (part == QStyle::SC_ComboBoxArrow) return {box.right() - arrow, box.top(), arrow, box.height()};
  if (part == QStyle::SC_ComboBoxEditField) return box.adjusted(zoomed(7), 1, -arrow, -1);
  return box;
}

QRect spinBoxPart(const QStyleOptionSpinBox& spin, QStyle::SubControl part) {
  const QRect& box = spin.rect;
  const int arrows = spin.buttonSymbols == QAbstractSpinBox::NoButtons ? 0 : zoomed(16);
  const QRect up(box.right() - arrows - 1, box.top() + 2, arrows, box.height() / 2 - 2);
  if (part == QStyle::SC_SpinBoxUp) return up;
  if (part == QStyle::SC_SpinBoxDown) return up.translated(0, up.height());
  if (part == QStyle::SC_SpinBoxEditField) return box.adjusted(zoomed(4), 2, -std::max(arrows + 1, zoomed(5)), -2);
  return box;
}

}  // namespace

Style::Style() : QProxyStyle("Fusion") {}

void Style::polish(QPalette& palette) { palette = paletteOf(themeOfPalette(palette)); }

void Style::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                          const QWidget* widget) const {
  const auto paint = [&] { return StylePainter(*painter, *option, widget); };
  const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
  switch (element) {
    case PE_PanelButtonCommand: paint().button(kindOf(widget)); return;
    case PE_PanelButtonTool:
      paint().button(option->state.testFlag(State_AutoRaise) ? ButtonKind::Quiet : ButtonKind::Plain);
      return;
    case PE_IndicatorCheckBox: paint().checkBox(); return;
    case PE_IndicatorRadioButton: paint().radioButton(); return;
    case PE_IndicatorArrowDown: paint().chevron(option->rect, Qt::DownArrow); return;
    case PE_Frame:
    case PE_FrameMenu: paint().outline(); return;
    case PE_PanelLineEdit:
      if (isInnerField(widget)) return;
      if (frame != nullptr && frame->lineWidth > 0) {
        paint().field();
        return;
      }
      break;
    case PE_FrameFocusRect: paint().focusRing(); return;
    case PE_FrameStatusBarItem:
    case PE_FrameTabBarBase:
    case PE_FrameTabWidget:
    case PE_PanelScrollAreaCorner: return;
    default: break;
  }
  QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void Style::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                        const QWidget* widget) const {
  const auto paint = [&] { return StylePainter(*painter, *option, widget); };
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
  const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
  const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
  if (element == CE_PushButton && button != nullptr) {
    paint().pushButton(*button, *this);
    return;
  }
  if (element == CE_MenuBarItem && item != nullptr) {
    paint().menuBarItem(*item);
    return;
  }
  if (element == CE_ProgressBar && bar != nullptr && bar->maximum > bar->minimum) {
    paint().progress(*bar);
    return;
  }
  switch (element) {
    case CE_TabBarTabShape: paint().tab(); return;
    case CE_HeaderSection:
    case CE_HeaderEmptyArea: paint().header(); return;
    case CE_Splitter: paint().splitter(); return;
    case CE_MenuBarEmptyArea: painter->fillRect(option->rect, option->palette.window()); return;
    default: QProxyStyle::drawControl(element, option, painter, widget);
  }
}

void Style::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                               const QWidget* widget) const {
  const auto paint = [&] { return StylePainter(*painter, *option, widget); };
  const auto area = [&](SubControl part) { return subControlRect(control, option, part, widget); };
  const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
  const auto* combo = qstyleoption_cast<const QStyleOptionComboBox*>(option);
  if (control == CC_Slider && slider != nullptr && slider->orientation == Qt::Horizontal) {
    paint().slider(area(SC_SliderHandle));
    return;
  }
  if (control == CC_ScrollBar) {
    paint().scrollBar(area(SC_ScrollBarSlider));
    return;
  }
  if (control == CC_SpinBox) {
    paint().spinBox(area(SC_SpinBoxUp), area(SC_SpinBoxDown));
    return;
  }
  if (control == CC_ComboBox && combo != nullptr) {
    paint().comboBox(*combo, area(SC_ComboBoxArrow));
    return;
  }
  QProxyStyle::drawComplexControl(control, option, painter, widget);
}

QSize Style::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                              const QWidget* widget) const {
  const QSize usual = QProxyStyle::sizeFromContents(type, option, contents, widget);
  switch (type) {
    case CT_PushButton: {
      const ButtonKind kind = kindOf(widget);
      const int height = std::max(contents.height(), controlHeight(*option));
      if (kind == ButtonKind::Segment) return {contents.width() + zoomed(20), height - 4};
      if (kind == ButtonKind::Quiet || kind == ButtonKind::Link) return {contents.width() + zoomed(12), height};
      return {contents.width() + zoomed(24), height};
    }
    case CT_ComboBox: return {contents.width() + zoomed(34), controlHeight(*option)};
    case CT_LineEdit:
    case CT_SpinBox: return {usual.width(), controlHeight(*option)};
    case CT_MenuBarItem: return {contents.width() + zoomed(16), contents.height() + zoomed(6)};
    case CT_MenuItem: return usual + QSize(zoomed(8), zoomed(3));
    case CT_TabBarTab: return {usual.width(), controlHeight(*option)};
    default: return usual;
  }
}

QRect Style::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const {
  const QRect usual = QProxyStyle::subElementRect(element, option, widget);
  const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
  if (element == SE_LineEditContents && frame != nullptr && frame->lineWidth > 0) return usual.adjusted(4, 0, -4, 0);
  return usual;
}

QRect Style::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                            const QWidget* widget) const {
  const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
  const auto* spin = qstyleoption_cast<const QStyleOptionSpinBox*>(option);
  if (control == CC_ScrollBar && slider != nullptr) return scrollBarPart(*slider, part);
  if (control == CC_SpinBox && spin != nullptr) return spinBoxPart(*spin, part);
  if (control == CC_ComboBox) return comboBoxPart(option->rect, part);
  return QProxyStyle::subControlRect(control, option, part, widget);
}

int Style::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
  switch (metric) {
    case PM_SliderLength:
    case PM_SliderThickness: return zoomed(22);
    case PM_IndicatorWidth:
    case PM_IndicatorHeight:
    case PM_ExclusiveIndicatorWidth:
    case PM_ExclusiveIndicatorHeight: return zoomed(15);
    case PM_MenuButtonIndicator: return zoomed(14);
    case PM_ScrollBarExtent: return zoomed(10);
    case PM_HeaderMargin: return zoomed(6);
    case PM_SplitterWidth: return kGap;
    case PM_MenuBarHMargin:
    case PM_MenuVMargin: return 4;
    case PM_MenuPanelWidth: return 1;
    case PM_MenuBarItemSpacing: return 0;
    default: return QProxyStyle::pixelMetric(metric, option, widget);
  }
}

int Style::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget, QStyleHintReturn* more) const {
  switch (hint) {
    case SH_UnderlineShortcut: return qobject_cast<const QMenu*>(widget) != nullptr ? 1 : 0;
    case SH_Slider_AbsoluteSetButtons: return Qt::LeftButton;
    case SH_Table_GridLineColor:
      if (widget == nullptr) return QProxyStyle::styleHint(hint, option, widget, more);
      return static_cast<int>(themeOf(*widget).edge.rgba());
    case SH_ComboBox_Popup:
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_EtchDisabledText: return 0;
    default: return QProxyStyle::styleHint(hint, option, widget, more);
  }
}

}  // namespace warpdial::ui
