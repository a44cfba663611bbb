// A buffer's elements as a table, in rows of any length. Only those in sight are ever read.
#pragma once

#include <QAbstractTableModel>

#include "engine/experiment/outputs.h"

namespace warpdial::ui {

class OutputElements : public QAbstractTableModel {
 public:
  /// It takes its colours from that widget.
  explicit OutputElements(QWidget* view);

  struct Contents {
    std::optional<Output> output{};
    std::vector<uint64_t> wrong{};  ///< Ascending.
    int columns = 1;
    bool isMatrix = false;  ///< Otherwise a row's heading is the index of its first element.
  };
  void show(Contents contents);

  QModelIndex placeOf(uint64_t element) const;
  std::optional<uint64_t> elementAt(const QModelIndex& place) const;

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& place, int role) const override;

 private:
  QWidget* view_;
  Contents contents_;
  uint64_t firstRow_ = 0;
};

}  // namespace warpdial::ui
