#include "ui/step/thread_rows.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

using debug::ThreadStatus;
using debug::ThreadTable;

std::string shortPlace(const debug::ThreadPlace& place) {
  switch (place.status) {
    case ThreadStatus::Runs: return std::to_string(place.line);
    case ThreadStatus::Waits: return "waits";
    case ThreadStatus::AtBarrier: return "barrier";
    case ThreadStatus::Finished: break;
  }
  return "done";
}

std::string longPlace(const debug::ThreadPlace& place) {
  switch (place.status) {
    case ThreadStatus::Runs: return fmt::format("is about to run line {}", place.line);
    case ThreadStatus::Waits: return fmt::format("takes no part in this step. It runs line {} next", place.line);
    case ThreadStatus::AtBarrier: return fmt::format("waits at the barrier on line {}", place.line);
    case ThreadStatus::Finished: break;
  }
  return "has finished";
}

std::string describeColumn(const ThreadTable::Column* column) {
  if (column == nullptr) return "The line that each thread is about to run";
  if (!column->problem.empty()) return fmt::format("{} cannot be read: {}", column->expression, column->problem);
  switch (column->kind) {
    case ThreadTable::Kind::Watch: return fmt::format("{}, which you watch. Click to stop.", column->expression);
    case ThreadTable::Kind::Element:
      return fmt::format("{}, before this line runs. Click to keep watching it.", column->expression);
    case ThreadTable::Kind::Parameter: return "The parameter " + column->expression;
    case ThreadTable::Kind::Variable: break;
  }
  return "The variable " + column->expression;
}

}  // namespace

/// A reset would scroll the table back to its top at every step.
void ThreadRows::showFrame(std::shared_ptr<const debug::StepFrame> frame) {
  const int rows = frame ? static_cast<int>(frame->places.size()) : 0;
  const int columns = frame ? static_cast<int>(frame->table.columns.size()) + 1 : 0;
  if (rows != rows_) {
    beginResetModel();
    std::tie(frame_, rows_, columns_) = std::tuple(std::move(frame), rows, columns);
    endResetModel();
    return;
  }
  frame_ = std::move(frame);
  if (columns > columns_) {
    beginInsertColumns({}, columns_, columns - 1);
    columns_ = columns;
    endInsertColumns();
  } else if (columns < columns_) {
    beginRemoveColumns({}, columns, columns_ - 1);
    columns_ = columns;
    endRemoveColumns();
  }
  if (rows == 0) return;
  Q_EMIT headerDataChanged(Qt::Horizontal, 0, columns - 1);
  Q_EMIT dataChanged(index(0, 0), index(rows - 1, columns - 1));
}

bool ThreadRows::runs(int row) const {
  return row >= 0 && row < rows_ && frame_->places[row].status == ThreadStatus::Runs;
}

const ThreadTable::Column* ThreadRows::columnAt(int column) const {
  if (!frame_ || column < 1 || column > std::ssize(frame_->table.columns)) return nullptr;
  return &frame_->table.columns[column - 1];
}

const debug::Value* ThreadRows::valueAt(const QModelIndex& index) const {
  const ThreadTable::Column* column = columnAt(index.column());
  if (column == nullptr) return nullptr;
  const int place = index.row() - static_cast<int>(frame_->table.firstThread);
  if (place < 0 || place >= std::ssize(column->values)) return nullptr;
  return &column->values[place];
}

std::string ThreadRows::threadName(int row) const {
  return formatPosition(frame_->launch.block.position(row), frame_->launch.block);
}

std::string ThreadRows::textAt(const QModelIndex& index) const {
  if (index.column() == 0) return shortPlace(frame_->places[index.row()]);
  const ThreadTable::Column* column = columnAt(index.column());
  if (column != nullptr && !column->problem.empty()) return "cannot be read";
  const debug::Value* value = valueAt(index);
  if (value != nullptr && value->isAbsent() && frame_->places[index.row()].status == ThreadStatus::Finished) return {};
  // A thread that skips the line does not touch its elements, which may well be out of bounds for it.
  if (value == nullptr || (column->kind == ThreadTable::Kind::Element && !runs(index.row()))) return {};
  return value->text();
}

std::string ThreadRows::tipAt(const QModelIndex& index) const {
  const ThreadTable::Column* column = columnAt(index.column());
  const std::string thread = threadName(index.row());
  if (column != nullptr && !column->problem.empty()) return describeColumn(column);
  if (column == nullptr || textAt(index).empty())
    return fmt::format("Thread {} {}.", thread, longPlace(frame_->places[index.row()]));
  return fmt::format("{} in thread {}: {}", column->expression, thread, textAt(index));
}

QVariant ThreadRows::data(const QModelIndex& index, int role) const {
  if (!index.isValid() || index.row() >= rows_) return {};
  if (role == Qt::DisplayRole) return qs(textAt(index));
  if (role == Qt::ToolTipRole) return plainTip(qs(tipAt(index)));
  if (role == Qt::AccessibleDescriptionRole) return qs(tipAt(index));
  return {};
}

QVariant ThreadRows::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical) {
    if (section < 0 || section >= rows_) return {};
    if (role == Qt::DisplayRole) return qs(threadName(section));
    if (role == Qt::ToolTipRole) return qformat("Warp {}, lane {}", section / kWarpSize, section % kWarpSize);
    return {};
  }
  const ThreadTable::Column* column = columnAt(section);
  if (role == Qt::DisplayRole) return column != nullptr ? qs(column->expression) : "line";
  if (role == Qt::ToolTipRole) return plainTip(qs(describeColumn(column)));
  return {};
}

}  // namespace warpdial::ui
