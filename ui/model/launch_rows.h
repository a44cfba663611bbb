// A run's launches as the rows of a tree: kernels, the longest total time first, each with its launches.
#pragma once

#include <QAbstractItemModel>

#include "ui/model/run_text.h"

namespace warpdial::ui {

/// A kernel that was launched once is a single row.
class LaunchRows : public QAbstractItemModel {
 public:
  enum Column : uint8_t { Name, Shape, Time, Share, Verdict, Columns };
  enum class Order : uint8_t { ByTime, AsLaunched };

  using QAbstractItemModel::QAbstractItemModel;

  void setRun(std::shared_ptr<const ProgramRun> run, bool isSaved);
  /// Of the launches under each kernel.
  void setOrder(Order order);

  /// Null for a kernel with several launches, and for the row that counts those that are not listed.
  const LaunchRecord* launchAt(const QModelIndex& place) const;
  /// Invalid for a launch that is not listed.
  QModelIndex placeOf(uint64_t launch) const;
  const std::string& kernelAt(const QModelIndex& place) const { return groupAt(place).totals->kernel; }
  VerdictText verdictAt(const QModelIndex& place) const;
  /// Of the time of all kernels, from 0 to 1. Absent for a row with no time.
  std::optional<double> shareAt(const QModelIndex& place) const;

  QModelIndex index(int row, int column, const QModelIndex& parent) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& /*parent*/) const override { return Columns; }
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& place, int role) const override;

 private:
  struct Group {
    const KernelTotals* totals = nullptr;
    std::vector<const LaunchRecord*> launches{};
    VerdictText verdict{};

    bool isSingle() const { return totals->launches == 1 && launches.size() == 1; }
  };

  void regroup();
  const Group& groupAt(const QModelIndex& place) const;
  std::optional<double> microsecondsAt(const QModelIndex& place) const;
  std::string nameAt(const QModelIndex& place) const;
  std::string textAt(const QModelIndex& place) const;

  std::shared_ptr<const ProgramRun> run_;
  bool isSaved_ = false;
  Order order_ = Order::ByTime;
  std::vector<Group> groups_;
  double totalMicroseconds_ = 0;
};

/// A launch in a few lines, for a tooltip.
std::string describeLaunchRecord(const LaunchRecord& launch, std::string_view timeOrigin);

}  // namespace warpdial::ui
