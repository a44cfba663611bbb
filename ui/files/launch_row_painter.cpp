#include "ui/files/launch_row_painter.h"

#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

QRect fieldIn(const QRect& cell) { return cell.adjusted(0, zoomed(3), 0, -zoomed(3)); }

}  // namespace

QSize LaunchRowPainter::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  return {option.fontMetrics.horizontalAdvance(index.data().toString()) + zoomed(2 * kPadding + 4), zoomed(32)};
}

QWidget* LaunchRowPainter::createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                                        const QModelIndex& /*index*/) const {
  auto* field = new QLineEdit(parent);
  field->setFont(fontOf(TextSize::Code));
  return field;
}

void LaunchRowPainter::updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                                            const QModelIndex& /*index*/) const {
  editor->setGeometry(fieldIn(option.rect));
}

void LaunchRowPainter::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
  const Theme& theme = themeOf(*option.widget);
  const QString text = index.data().toString();
  QRect room = option.rect.adjusted(zoomed(kPadding), 0, 0, 0);
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(theme.ink);
  if (index.column() == kValueColumn) {
    painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? theme.accent : theme.rule);
    painter->drawRoundedRect(QRectF(fieldIn(option.rect)).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter->setFont(fontOf(TextSize::Code));
    painter->setPen(theme.ink);
    room = option.rect.adjusted(zoomed(kGap), 0, -zoomed(kGap), 0);
  } else if (index.column() > kValueColumn) {
    painter->setFont(fontOf(TextSize::Small));
    const bool isGuess = index.data(kIsGuess).toBool();
    const QRect pill = painter->boundingRect(room, Qt::AlignVCenter, text).adjusted(-zoomed(7), -2, zoomed(7), 2);
    painter->setPen(Qt::NoPen);
    painter->setBrush(theme.warningPaper);
    if (isGuess) painter->drawRoundedRect(pill, pill.height() / 2.0, pill.height() / 2.0);
    painter->setPen(isGuess ? theme.warning : theme.muted);
  }
  painter->drawText(room, Qt::AlignVCenter, painter->fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
  painter->restore();
}

}  // namespace warpdial::ui
