// Paints a row of a file's launch: its name, its value as code in a field, and where that came from.
#pragma once

#include <QStyledItemDelegate>

namespace warpdial::ui {

class LaunchRowPainter : public QStyledItemDelegate {
 public:
  static constexpr int kValueColumn = 1;
  static constexpr int kIsGuess = Qt::UserRole;  ///< The role that is true for the items of a guess.

  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const override;
  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace warpdial::ui
