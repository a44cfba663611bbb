// A frame's threads as the rows of a Qt table: where each one is, and then its values.
#pragma once

#include <QAbstractTableModel>

#include "engine/debug/step_frame.h"

namespace warpdial::ui {

class ThreadRows : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Null empties it.
  void showFrame(std::shared_ptr<const debug::StepFrame> frame);
  const debug::StepFrame* frame() const { return frame_.get(); }

  bool runs(int row) const;
  /// Null for the column of lines.
  const debug::ThreadTable::Column* columnAt(int column) const;
  /// Null there too, and for a thread that is out of sight.
  const debug::Value* valueAt(const QModelIndex& index) const;

  int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : columns_; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::string textAt(const QModelIndex& index) const;
  std::string tipAt(const QModelIndex& index) const;
  std::string threadName(int row) const;

  std::shared_ptr<const debug::StepFrame> frame_;
  int rows_ = 0;
  int columns_ = 0;
};

}  // namespace warpdial::ui
