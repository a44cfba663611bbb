#include "ui/model/launch_rows.h"

#include <fmt/format.h>

namespace warpdial::ui {
namespace {

/// The internal id of a kernel's row. That of a launch's row is its kernel's row number plus one.
constexpr quintptr kKernelRow = 0;

std::string shapeOf(const Launch& launch) {
  return fmt::format("{}, {}", formatExtent(launch.grid), formatExtent(launch.block));
}

std::string formatRunShare(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  return fmt::format("{:.0f}%", 100 * share);
}

}  // namespace

std::string describeLaunchRecord(const LaunchRecord& launch, std::string_view timeOrigin) {
  std::string text = fmt::format("Launch {}: {:.200}\nGrid {}, block {}, stream {}", launch.index, launch.kernel,
                                 formatExtent(launch.launch.grid), formatExtent(launch.launch.block), launch.stream);
  if (launch.launch.cluster.count() > 1) text += ", in clusters of " + formatExtent(launch.launch.cluster);
  if (launch.caller.line > 0)
    text += fmt::format("\nLaunched at {}:{}", std::filesystem::path(launch.caller.file).filename().string(),
                        launch.caller.line);
  if (const auto time = microsecondsOf(launch)) {
    text += fmt::format("\n{} {}", formatDuration(*time), timeOrigin);
  } else {
    text += fmt::format("\nNot timed: {:.200}", launch.measurement.message);
  }
  const VerdictText verdict = launchVerdictText(launch);
  text += '\n' + (verdict.sentences.empty() ? verdict.label : verdict.sentences);
  if (!launch.kept) text += "\nIts data was not kept.";
  return text;
}

void LaunchRows::setRun(std::shared_ptr<const ProgramRun> run, bool isSaved) {
  beginResetModel();
  run_ = std::move(run);
  isSaved_ = isSaved;
  regroup();
  endResetModel();
}

void LaunchRows::setOrder(Order order) {
  order_ = order;
  setRun(run_, isSaved_);
}

void LaunchRows::regroup() {
  groups_.clear();
  totalMicroseconds_ = 0;
  if (!run_) return;
  std::map<std::string_view, size_t> rowOfKernel;
  for (const KernelTotals& totals : run_->kernels) {
    rowOfKernel[totals.kernel] = groups_.size();
    groups_.push_back({.totals = &totals});
    totalMicroseconds_ += totals.microseconds;
  }
  for (const auto& launch : run_->launches) {
    const auto row = rowOfKernel.find(launch->kernel);
    if (row != rowOfKernel.end()) groups_[row->second].launches.push_back(launch.get());
  }
  for (Group& group : groups_) {
    group.verdict = kernelVerdictText(*group.totals, group.launches);
    if (order_ == Order::ByTime)
      std::ranges::stable_sort(group.launches, std::greater(),
                               [](const LaunchRecord* launch) { return microsecondsOf(*launch).value_or(-1); });
  }
}

const LaunchRows::Group& LaunchRows::groupAt(const QModelIndex& place) const {
  if (place.internalId() == kKernelRow) return groups_[place.row()];
  return groups_[place.internalId() - 1];
}

const LaunchRecord* LaunchRows::launchAt(const QModelIndex& place) const {
  if (!place.isValid()) return nullptr;
  const Group& group = groupAt(place);
  if (group.isSingle()) return group.launches.front();
  if (place.internalId() == kKernelRow || place.row() >= std::ssize(group.launches)) return nullptr;
  return group.launches[place.row()];
}

QModelIndex LaunchRows::placeOf(uint64_t launch) const {
  for (int row = 0; row < std::ssize(groups_); ++row) {
    const auto& launches = groups_[row].launches;
    const auto found = std::ranges::find(launches, launch, &LaunchRecord::index);
    if (found == launches.end()) continue;
    if (groups_[row].isSingle()) return index(row, Name, {});
    return index(static_cast<int>(found - launches.begin()), Name, index(row, Name, {}));
  }
  return {};
}

VerdictText LaunchRows::verdictAt(const QModelIndex& place) const {
  if (const LaunchRecord* launch = launchAt(place)) return launchVerdictText(*launch);
  if (place.internalId() == kKernelRow) return groupAt(place).verdict;
  return {};
}

std::optional<double> LaunchRows::microsecondsAt(const QModelIndex& place) const {
  if (const LaunchRecord* launch = launchAt(place)) return microsecondsOf(*launch);
  const KernelTotals& totals = *groupAt(place).totals;
  if (place.internalId() != kKernelRow || totals.untimed == totals.launches) return std::nullopt;
  return totals.microseconds;
}

std::optional<double> LaunchRows::shareAt(const QModelIndex& place) const {
  const auto time = microsecondsAt(place);
  if (!time || totalMicroseconds_ <= 0) return std::nullopt;
  return *time / totalMicroseconds_;
}

QModelIndex LaunchRows::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  if (!parent.isValid()) return createIndex(row, column, kKernelRow);
  return createIndex(row, column, static_cast<quintptr>(parent.row()) + 1);
}

QModelIndex LaunchRows::parent(const QModelIndex& child) const {
  if (!child.isValid() || child.internalId() == kKernelRow) return {};
  return createIndex(static_cast<int>(child.internalId() - 1), Name, kKernelRow);
}

int LaunchRows::rowCount(const QModelIndex& parent) const {
  if (!parent.isValid()) return static_cast<int>(groups_.size());
  if (parent.internalId() != kKernelRow || parent.column() != Name) return 0;
  const Group& group = groupAt(parent);
  if (group.isSingle()) return 0;
  const bool hasUnlisted = group.totals->launches > group.launches.size();
  return static_cast<int>(group.launches.size()) + (hasUnlisted ? 1 : 0);
}

QVariant LaunchRows::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole && (section == Time || section == Share))
    return int{Qt::AlignRight | Qt::AlignVCenter};
  if (role == Qt::ToolTipRole && section == Name) return "Click to list each kernel's launches in the order they ran";
  if (role == Qt::ToolTipRole && section == Time) return "Click to list each kernel's longest launches first";
  if (role != Qt::DisplayRole) return {};
  if (section == Time && run_) return QString::fromStdString(fmt::format("Time, {}", timeOriginOf(*run_, isSaved_)));
  return std::array{"Kernel", "Grid, block", "Time", "Share", "Verdict"}.at(section);
}

std::string LaunchRows::nameAt(const QModelIndex& place) const {
  const Group& group = groupAt(place);
  const LaunchRecord* launch = launchAt(place);
  const bool isKernel = place.internalId() == kKernelRow;
  if (launch == nullptr && isKernel)
    return fmt::format("{} × {}", shortKernelName(group.totals->kernel), grouped(group.totals->launches));
  if (launch == nullptr)
    return fmt::format("{} more, not listed", grouped(group.totals->launches - group.launches.size()));
  std::string text = isKernel ? shortKernelName(launch->kernel) : fmt::format("Launch {}", launch->index);
  if (!launch->kept) text += " (not kept)";
  return text;
}

std::string LaunchRows::textAt(const QModelIndex& place) const {
  const Group& group = groupAt(place);
  const LaunchRecord* launch = launchAt(place);
  if (place.column() == Name) return nameAt(place);
  if (launch == nullptr && place.internalId() != kKernelRow) return {};
  if (place.column() == Verdict) return verdictAt(place).label;
  if (place.column() == Shape && launch != nullptr) return shapeOf(launch->launch);
  if (place.column() == Shape) {
    if (group.launches.empty()) return {};
    const Launch& first = group.launches.front()->launch;
    const bool areEqual = std::ranges::all_of(group.launches, [&](const LaunchRecord* other) {
      return other->launch.grid == first.grid && other->launch.block == first.block;
    });
    return areEqual ? shapeOf(first) : "various";
  }
  if (place.column() == Share) return shareAt(place) ? formatRunShare(shareAt(place).value()) : "";
  const auto time = microsecondsAt(place);
  if (!time) return "not timed";
  const bool lacksSome = launch == nullptr && group.totals->untimed > 0;
  return (lacksSome ? "over " : "") + formatDuration(*time);
}

QVariant LaunchRows::data(const QModelIndex& place, int role) const {
  if (role == Qt::DisplayRole) return QString::fromStdString(textAt(place));
  if (role == Qt::TextAlignmentRole) return headerData(place.column(), Qt::Horizontal, role);
  return {};
}

}  // namespace warpdial::ui
