#include "engine/analysis/pipeline_chart.h"

#include "engine/analysis/pipeline_stages.h"
#include "engine/analysis/pipeline_times.h"

namespace warpdial {
namespace {

/// What one warp of the shown block does in the pipeline.
struct WarpRole {
  bool takesPart = false;
  bool loads = false;
  bool computes = false;
  bool hasWgmma = false;
  size_t copies = 0;
};

class PipelineCharter {
 public:
  explicit PipelineCharter(const PipelineLog& log)
      : log_(&log), times_(timeEvents(log)), stages_(findStages(log)), barOfFill_(stages_.fills.size()) {}

  PipelineChart chart() {
    chart_.stages = stages_.count;
    const std::vector<PipelineRow> warps = rowsOfWarps();
    std::ranges::copy_if(warps, std::back_inserter(chart_.rows), &PipelineRow::isProducer);
    for (unsigned stage = 0; stage < stages_.count; ++stage) rowOf(RowKind::Stage, stage);
    addFills();
    std::ranges::remove_copy_if(warps, std::back_inserter(chart_.rows), &PipelineRow::isProducer);
    addStores();
    for (size_t index = 0; index < log_->events.size(); ++index) {
      const PipelineEvent& event = log_->events[index];
      if (const auto row = rowOfWarp(event); row && chart_.rows[*row].shownWarp == event.warp) addToWarp(index, *row);
    }
    for (const PipelineBar& bar : chart_.bars) chart_.end = std::max(chart_.end, bar.end);
    showHangs();
    return std::move(chart_);
  }

 private:
  using Kind = PipelineEvent::Kind;
  using RowKind = PipelineRow::Kind;
  using BarKind = PipelineBar::Kind;
  static constexpr unsigned kWarpsInGroup = 4;
  static constexpr unsigned kMostTracks = 3;

  std::array<WarpRole, kWarpSize> rolesOfWarps() const {
    std::array<WarpRole, kWarpSize> roles;
    for (size_t index = 0; index < log_->events.size(); ++index) {
      const PipelineEvent& event = log_->events[index];
      if (event.rank != log_->shownRank) continue;
      WarpRole& role = roles[event.warp];
      role.loads |= event.isLoad();
      role.hasWgmma |= event.kind == Kind::Product;
      role.computes |= role.hasWgmma || event.before.tensorCycles > 0 || stages_.fillOfWork[index];
      if (event.isLoad() || event.kind == Kind::BulkStore) ++role.copies;
      const bool usesMbarrier =
          event.gate != PipelineGate::kNone && log_->gates[event.gate].kind == PipelineGate::Kind::Mbarrier;
      role.takesPart |= role.computes || role.copies > 0 || usesMbarrier;
    }
    return roles;
  }

  /// A warpgroup has a row to itself, since groups take turns at the tensor cores.
  std::vector<PipelineRow> rowsOfWarps() const {
    const auto roles = rolesOfWarps();
    std::vector<PipelineRow> rows;
    for (unsigned warp = 0; warp < kWarpSize; ++warp) {
      const WarpRole& role = roles[warp];
      if (!role.takesPart) continue;
      bool joins = warp > 0 && roles[warp - 1].takesPart && roles[warp - 1].hasWgmma == role.hasWgmma;
      if (joins && role.hasWgmma) joins = warp % kWarpsInGroup != 0;
      if (joins && !role.hasWgmma) joins = rows.back().loads == role.loads && rows.back().computes == role.computes;
      if (!joins) rows.push_back({.firstWarp = warp, .warps = 0, .shownWarp = warp, .computes = role.computes});
      PipelineRow& row = rows.back();
      ++row.warps;
      row.loads |= role.loads;
      if (role.copies > roles[row.shownWarp].copies) row.shownWarp = warp;
    }
    return rows;
  }

  /// It is added if there is none yet.
  size_t rowOf(RowKind kind, unsigned stage = 0) {
    const auto isIt = [&](const PipelineRow& row) { return row.kind == kind && row.stage == stage; };
    const auto row = static_cast<size_t>(std::ranges::find_if(chart_.rows, isIt) - chart_.rows.begin());
    if (row == chart_.rows.size()) chart_.rows.push_back({.kind = kind, .stage = stage});
    return row;
  }

  std::optional<size_t> rowOfWarp(const PipelineEvent& event) const {
    const auto row = std::ranges::find_if(chart_.rows, [&](const PipelineRow& one) {
      return one.kind == RowKind::Warps && event.warp - one.firstWarp < one.warps;
    });
    if (event.rank != log_->shownRank || row == chart_.rows.end()) return std::nullopt;
    return row - chart_.rows.begin();
  }

  std::optional<unsigned> stageOf(std::optional<size_t> fill) const {
    if (!fill) return std::nullopt;
    return stages_.fills[*fill].stage;
  }

  /// When each fill has been read for the last time.
  std::vector<double> lastReads() const {
    std::vector<double> ends(stages_.fills.size());
    for (size_t index = 0; index < times_.size(); ++index) {
      if (const auto fill = stages_.fillOfWork[index]) ends[*fill] = std::max(ends[*fill], times_[index].reached);
      if (const auto fill = stages_.fillOfEvent[index]) ends[*fill] = std::max(ends[*fill], times_[index].end);
    }
    return ends;
  }

  void addFills() {
    const std::vector<double> ends = lastReads();
    std::vector<std::vector<double>> freeFrom(chart_.rows.size() + 1);
    for (size_t index = 0; index < stages_.fills.size(); ++index) {
      const StageFill& fill = stages_.fills[index];
      const size_t first = fill.loads.front();
      PipelineBar bar{.kind = BarKind::Load,
                      .row = fill.stage ? rowOf(RowKind::Stage, *fill.stage) : rowOf(RowKind::OtherLoads),
                      .start = times_[first].start,
                      .stage = fill.stage,
                      .line = log_->events[first].line,
                      .event = first};
      for (const size_t load : fill.loads) {
        bar.start = std::min(bar.start, times_[load].start);
        bar.end = std::max(bar.end, times_[load].end);
        bar.bytes += log_->events[load].amount;
      }
      bar.track = takeTrack(freeFrom[bar.row], bar.start, ends[index]);
      chart_.rows[bar.row].tracks = static_cast<unsigned>(freeFrom[bar.row].size());
      if (bar.track == 0) ++chart_.turns;
      barOfFill_[index] = chart_.bars.size();
      chart_.bars.push_back(bar);
      bar.kind = BarKind::Held;
      bar.start = std::exchange(bar.end, ends[index]);
      if (bar.end > bar.start) chart_.bars.push_back(bar);
    }
  }

  static unsigned takeTrack(std::vector<double>& freeFrom, double start, double end) {
    auto track = std::ranges::find_if(freeFrom, [&](double free) { return free <= start; });
    if (track == freeFrom.end() && freeFrom.size() < kMostTracks) track = freeFrom.insert(track, 0);
    if (track == freeFrom.end()) track = std::ranges::min_element(freeFrom);
    *track = end;
    return static_cast<unsigned>(track - freeFrom.begin());
  }

  /// Stores that are in flight together make one bar.
  void addStores() {
    std::vector<size_t> stores;
    for (size_t index = 0; index < times_.size(); ++index) {
      const PipelineEvent& event = log_->events[index];
      if (event.kind == Kind::BulkStore && event.rank == log_->shownRank) stores.push_back(index);
    }
    std::ranges::sort(stores, {}, [&](size_t index) { return std::pair(times_[index].start, index); });
    for (const size_t index : stores) {
      const PipelineEvent& event = log_->events[index];
      if (index == stores.front() || chart_.bars.back().end < times_[index].start) {
        chart_.bars.push_back({.kind = BarKind::Store,
                               .row = rowOf(RowKind::Stores),
                               .start = times_[index].start,
                               .line = event.line,
                               .event = index});
      }
      chart_.bars.back().end = times_[index].end;
      chart_.bars.back().bytes += event.amount;
    }
  }

  void addToWarp(size_t index, size_t row) {
    const PipelineEvent& event = log_->events[index];
    const EventTime& time = times_[index];
    PipelineBar bar{
        .row = row, .start = time.workStart, .end = time.reached, .line = event.before.line, .event = index};
    bar.stage = stageOf(stages_.fillOfWork[index]);
    if (stages_.fillOfWork[index]) bar.kind = BarKind::Read;
    if (event.before.tensorCycles > 0) bar.kind = BarKind::Product;
    if (bar.line == 0) bar.line = event.line;
    if (bar.end > bar.start) chart_.bars.push_back(bar);

    bar = {.row = row, .start = time.start, .end = time.end, .line = event.line, .event = index};
    bar.stage = stageOf(stages_.fillOfEvent[index]);
    if (event.kind == Kind::Product) {
      bar.kind = BarKind::Product;
    } else if (event.kind == Kind::BulkStore || (event.isLoad() && event.toRank == log_->shownRank)) {
      bar.kind = BarKind::Issue;
      bar.end = bar.start;
      bar.bytes = event.amount;
    } else if (event.kind == Kind::Hang) {
      bar.kind = BarKind::Hang;
    } else if (isTrueWait(index)) {
      bar.kind = BarKind::Wait;
      if (time.cause) bar.cause = causeAt(*time.cause);
    } else {
      return;
    }
    chart_.bars.push_back(bar);
  }

  /// A wait for the warp's own products is plain from their bars, and the last to come to a barrier waits for nobody.
  bool isTrueWait(size_t index) const {
    const PipelineEvent& event = log_->events[index];
    return event.kind == Kind::Pass && log_->gates[event.gate].kind != PipelineGate::Kind::Products &&
           times_[index].end - times_[index].start > 2 * PipelineCosts::kBarrierLatency;
  }

  PipelineBar::Cause causeAt(size_t index) {
    const PipelineEvent& event = log_->events[index];
    if (const auto fill = stages_.fillOfEvent[index]; fill && event.isLoad()) {
      const PipelineBar& load = chart_.bars[barOfFill_[*fill]];
      return {.event = index, .row = load.row, .track = load.track, .stage = load.stage};
    }
    if (event.rank == log_->shownRank && event.kind == Kind::BulkStore)
      return {.event = index, .row = rowOf(RowKind::Stores)};
    if (event.rank == log_->shownRank) return {.event = index, .row = rowOfWarp(event)};
    const size_t row = rowOf(RowKind::Cluster);
    const double time = times_[index].end;
    chart_.bars.push_back(
        {.kind = BarKind::Arrival, .row = row, .start = time, .end = time, .line = event.line, .event = index});
    return {.event = index, .row = row};
  }

  /// A wait that never ends runs on past all else.
  void showHangs() {
    if (std::ranges::count(chart_.bars, BarKind::Hang, &PipelineBar::kind) == 0) return;
    chart_.end += std::max<double>(chart_.end / 3, PipelineCosts::kCopyLatency);
    for (PipelineBar& bar : chart_.bars) {
      if (bar.kind == BarKind::Hang) bar.end = chart_.end;
    }
  }

  const PipelineLog* log_;
  std::vector<EventTime> times_;
  PipelineStages stages_;
  std::vector<size_t> barOfFill_;
  PipelineChart chart_;
};

}  // namespace

PipelineChart chartOf(const PipelineLog& log) { return PipelineCharter(log).chart(); }

}  // namespace warpdial
