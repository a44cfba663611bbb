// Draws flat arrays as rows: one for each stage that writes, below those that it reads.
#include <set>

#include "engine/debug/flow_moment.h"

namespace warpdial::debug {
namespace {

using Mark = MotionCell::Mark;

constexpr size_t kMostWrittenRows = 13;
constexpr size_t kMostColumns = 2048;
constexpr size_t kMostLinksOfStage = 8192;
/// An array that is no longer is drawn whole, however little of it is used.
constexpr int64_t kShortArray = 16;
constexpr std::array<int64_t, 2> kZoomedLengths{16, 128};

/// An array, and one of its Stages::partsOf.
using Part = std::pair<size_t, size_t>;

/// What a stage reads and writes.
struct StageFlow {
  struct Edge {
    ReadId read = 0;
    WriteId write = kNoWrite;  ///< None for a read that has led to nothing yet.
  };

  int stage = 0;
  std::vector<Edge> edges{};
  std::map<Part, IndexRange> parts{};  ///< With the indexes that it uses in each.

  std::set<Part> written{};

  void use(Part part, int64_t index) {
    IndexRange& range = parts.try_emplace(part, IndexRange{.first = index, .last = index}).first->second;
    range = {.first = std::min(range.first, index), .last = std::max(range.last, index)};
  }
  /// Whether all that it uses of that part lies below the index.
  bool staysBelow(Part part, int64_t end) const {
    const auto found = parts.find(part);
    return found == parts.end() || found->second.last < end;
  }
};

/// The first elements of a part, where only those are still in use.
struct Zoom {
  Part part;
  IndexRange range;
};

class RowDrawer {
 public:
  explicit RowDrawer(const FlowMoment& moment) : moment_(&moment), log_(&moment.log) {}

  LabelledDrawing draw() {
    for (const StageFlow& flow : shownStages()) addStage(flow);
    if (const auto faulty = moment_->faultyElement()) include(*faulty);
    if (const auto named = moment_->namedArray(); named && rows_.empty()) include({.array = *named, .index = 0});
    LabelledDrawing result;
    for (const Row& row : rows_) {
      result.drawing.panels.push_back(panelOf(row));
      result.drawing.panels.back().level = static_cast<int>(result.namers.size());
      result.namers.push_back(row.firstWrite);
    }
    for (const Link& link : links_) addLink(result.drawing, link);
    return result;
  }

 private:
  struct Row {
    Part part;
    int stage = 0;                  ///< It shows the array at the end of this one.
    WriteId firstWrite = kNoWrite;  ///< None in a row that is only read.
  };
  struct Link {
    StageFlow::Edge edge;
    uint32_t fromRow = 0;
    uint32_t toRow = 0;
  };

  template <typename Access>
  Part partOf(const Access& access) const {
    return {access.array, moment_->stages.partAt(access.array, access.index)};
  }

  bool isWanted(const LoggedWrite& write, std::span<const ReadId> sources) const {
    const auto named = moment_->namedArray();
    if (!named || write.array == *named) return true;
    const auto isNamed = [&](ReadId id) { return log_->reads[id].array == *named; };
    return log_->writesOf(*named).empty() && std::ranges::any_of(sources, isNamed);
  }

  StageFlow flowOf(int stage) const {
    StageFlow flow{.stage = stage};
    const std::vector<WriteId>& writes = moment_->stages[stage].writes;
    const ThreadWork& work = moment_->work();
    for (const WriteId id : writes) {
      if (flow.edges.size() > 2 * kMostLinksOfStage && id != work.write) continue;
      const LoggedWrite& write = log_->writes[id];
      const std::vector<ReadId> sources =
          log_->sourcesOf(write.madeFrom, std::max<size_t>(8, kMostLinksOfStage / writes.size()));
      if (!isWanted(write, sources)) continue;
      const Part part = partOf(write);
      flow.use(part, write.index);
      flow.written.insert(part);
      for (const ReadId read : sources) flow.edges.push_back({.read = read, .write = id});
    }
    if (stage == moment_->stage) {
      const auto named = moment_->namedArray();
      for (const ReadId read : work.reads) {
        const bool isOfStage =
            log_->reads[read].step >= moment_->stages[stage].from && log_->reads[read].step <= moment_->now;
        if (isOfStage && (!named || log_->reads[read].array == *named)) flow.edges.push_back({.read = read});
      }
    }
    for (const StageFlow::Edge& edge : flow.edges)
      flow.use(partOf(log_->reads[edge.read]), log_->reads[edge.read].index);
    return flow;
  }

  /// The last passes of a long array's reduction would be a sliver at its left end.
  std::optional<Zoom> zoomFor(const StageFlow& present) const {
    if (present.stage == 0) return std::nullopt;
    for (const auto& [part, used] : present.parts) {
      const IndexRange whole = moment_->stages.partsOf(part.first)[part.second];
      for (const int64_t length : kZoomedLengths) {
        const int64_t end = whole.first + length;
        if (whole.size() < 4 * length || used.last >= end) continue;
        const StageFlow previous = flowOf(present.stage - 1);
        if (previous.parts.contains(part) && previous.staysBelow(part, end + length))
          return Zoom{.part = part, .range = {.first = whole.first, .last = end - 1}};
      }
    }
    return std::nullopt;
  }

  /// Whether a stage works on the same data as those that use these parts.
  bool belongsWith(const StageFlow& flow, const std::set<Part>& parts) const {
    bool isRelated = parts.empty() && !flow.parts.empty();
    for (const auto& [part, used] : flow.parts) {
      isRelated |= parts.contains(part);
      // Each pass of a histogram has the same bins, but its own stretch of the input. One pass is enough.
      const auto shown = parts.lower_bound({part.first, 0});
      const bool isOtherStretch = !parts.contains(part) && shown != parts.end() && shown->first == part.first;
      if (isOtherStretch && log_->writesOf(part.first).empty()) return false;
    }
    return isRelated && (!zoom_ || flow.staysBelow(zoom_->part, zoom_->range.last + 1));
  }

  /// The stages on both sides of the present one, for as long as they work on the same data.
  std::vector<StageFlow> shownStages() {
    constexpr int kMostSkipped = 32;
    std::map<int, StageFlow> shown;
    std::set<Part> parts;
    size_t rows = 0;
    const auto take = [&](int stage) {
      StageFlow flow = flowOf(stage);
      if (stage == moment_->stage) zoom_ = zoomFor(flow);
      if (!belongsWith(flow, parts)) return false;
      for (const auto& [part, used] : flow.parts) parts.insert(part);
      rows += flow.written.size();
      shown[stage] = std::move(flow);
      return true;
    };
    take(moment_->stage);
    struct Search {
      int stage;
      int direction;
      int skipsLeft = kMostSkipped;
    };
    std::array searches{Search{.stage = moment_->stage, .direction = -1},
                        Search{.stage = moment_->stage, .direction = 1}};
    while (rows < kMostWrittenRows && (searches[0].skipsLeft > 0 || searches[1].skipsLeft > 0)) {
      for (Search& search : searches) {
        if (search.skipsLeft <= 0) continue;
        search.stage += search.direction;
        if (search.stage < 0 || search.stage >= moment_->stages.count()) {
          search.skipsLeft = 0;
        } else if (!take(search.stage)) {
          const bool isCheap = moment_->stages[search.stage].writes.empty() || moment_->namedArray();
          search.skipsLeft -= isCheap ? 1 : kMostSkipped;
        }
      }
    }
    std::vector<StageFlow> flows;
    flows.reserve(shown.size());
    for (auto& [stage, flow] : shown) flows.push_back(std::move(flow));
    return flows;
  }

  /// The lowest row that shows the value that was read. One is added if that can show it.
  std::optional<uint32_t> rowHolding(const LoggedRead& read, int stage) {
    const Part part = partOf(read);
    const auto holds = [&](int at) {
      if (read.version != kNoWrite) {
        const LoggedWrite& write = log_->writes[read.version];
        return write.stage <= at && (write.next == kNoWrite || log_->writes[write.next].stage > at);
      }
      return moment_->writeAt({.array = read.array, .index = read.index}, {.stage = at}) == read.version;
    };
    for (auto row = static_cast<uint32_t>(rows_.size()); row-- > 0;) {
      if (rows_[row].part == part && holds(rows_[row].stage)) return row;
    }
    if (!holds(stage - 1)) return std::nullopt;
    rows_.push_back({.part = part, .stage = stage - 1});
    return static_cast<uint32_t>(rows_.size() - 1);
  }

  void addStage(const StageFlow& flow) {
    std::vector<std::optional<uint32_t>> sourceRows;
    sourceRows.reserve(flow.edges.size());
    for (const StageFlow::Edge& edge : flow.edges) sourceRows.push_back(rowHolding(log_->reads[edge.read], flow.stage));
    std::map<Part, uint32_t> targetRows;
    for (const WriteId id : moment_->stages[flow.stage].writes) {
      const Part part = partOf(log_->writes[id]);
      if (!flow.written.contains(part)) continue;
      noteUse(part, log_->writes[id].index);
      if (targetRows.try_emplace(part, static_cast<uint32_t>(rows_.size())).second)
        rows_.push_back({.part = part, .stage = flow.stage, .firstWrite = id});
    }
    for (size_t i = 0; i < flow.edges.size(); ++i) {
      const StageFlow::Edge& edge = flow.edges[i];
      const LoggedRead& read = log_->reads[edge.read];
      std::optional<uint32_t> from = sourceRows[i];
      // In a race, a thread may read what another has written in the same stage.
      const bool isOfStage = read.version != kNoWrite && log_->writes[read.version].stage == flow.stage;
      if (const auto own = targetRows.find(partOf(read)); isOfStage && own != targetRows.end()) from = own->second;
      if (!from) continue;
      noteUse(partOf(read), read.index);
      Link link{.edge = edge, .fromRow = *from};
      if (edge.write != kNoWrite) link.toRow = targetRows.at(partOf(log_->writes[edge.write]));
      links_.push_back(link);
    }
  }

  /// Shared memory keeps its columns from stage to stage. Of a global array, only what is in use matters.
  bool isDrawnWhole(Part part) const {
    const std::vector<IndexRange>& parts = moment_->stages.partsOf(part.first);
    return log_->arrays[part.first].space != Space::Global && !parts.empty() &&
           parts[part.second].size() <= static_cast<int64_t>(kMostColumns);
  }

  void noteUse(Part part, int64_t index) {
    if (!isDrawnWhole(part) || index < 0 || index >= log_->arrays[part.first].count()) used_[part].push_back(index);
  }

  void include(ArrayElement element) {
    const Part part = partOf(element);
    used_[part].push_back(element.index);
    if (std::ranges::count(rows_, part, &Row::part) == 0) rows_.push_back({.part = part, .stage = moment_->stage});
  }

  /// The element of that part that must be in sight.
  int64_t centreOf(Part part) const {
    if (const auto faulty = moment_->faultyElement(); faulty && partOf(*faulty) == part) return faulty->index;
    const ThreadWork& work = moment_->work();
    if (work.write != kNoWrite && partOf(log_->writes[work.write]) == part) return log_->writes[work.write].index;
    std::optional<int64_t> centre;
    for (const ReadId id : work.reads) {
      if (partOf(log_->reads[id]) == part && (!centre || log_->reads[id].step <= moment_->now))
        centre = log_->reads[id].index;
    }
    return centre.value_or(0);
  }

  std::vector<int64_t> columnsOf(Part part) {
    std::vector<int64_t> indexes = std::move(used_[part]);
    const MotionArray& array = log_->arrays[part.first];
    const std::vector<IndexRange>& parts = moment_->stages.partsOf(part.first);
    IndexRange range{.first = 0, .last = std::min(array.count(), kShortArray) - 1};
    if (!parts.empty() && (parts.size() > 1 || array.count() > kShortArray)) range = parts[part.second];
    if (zoom_ && zoom_->part == part) range = zoom_->range;
    range = {.first = std::max<int64_t>(range.first, 0), .last = std::min(range.last, array.count() - 1)};
    const bool isWhole = isDrawnWhole(part) || range.size() <= std::max(kShortArray, 2 * std::ssize(indexes));
    if (isWhole && range.size() <= static_cast<int64_t>(kMostColumns))
      std::ranges::copy(axisOver(range), std::back_inserter(indexes));
    // An overrun is drawn beside the end that it has passed.
    if (std::ranges::any_of(indexes, [&](int64_t index) { return index >= array.count(); }))
      indexes.push_back(array.count() - 1);
    if (std::ranges::any_of(indexes, [](int64_t index) { return index < 0; })) indexes.push_back(0);
    return axisThrough(std::move(indexes), centreOf(part), kMostColumns);
  }

  MotionPanel panelOf(const Row& row) {
    if (!columns_.contains(row.part)) columns_[row.part] = columnsOf(row.part);
    MotionPanel panel{.array = row.part.first, .columns = columns_[row.part]};
    moment_->fill(panel, {.stage = row.stage});
    const bool isWritten = row.firstWrite != kNoWrite;
    if (isWritten) panel.tense = moment_->tenseOf(row.stage);
    for (MotionCell& cell : panel.cells) {
      cell.mark = isWritten && log_->writes[row.firstWrite].isAtomic ? Mark::Plain : Mark::Quiet;
      const bool isGone = log_->arrays[panel.array].isRegisters() && isWritten;
      const bool isAhead = panel.tense == Tense::Future && cell.content != MotionCell::Content::Outside;
      if (isAhead || (isGone && cell.writer && cell.writer->step < log_->writes[row.firstWrite].step))
        cell = {.mark = Mark::Quiet};
    }
    if (!isWritten) return panel;
    for (const WriteId id : moment_->stages[row.stage].writes) {
      const LoggedWrite& write = log_->writes[id];
      const auto at = panel.find(write.index);
      if (write.array != panel.array || !at) continue;
      MotionCell& cell = panel.cells[*at];
      const Mark mark = cell.mark;
      // An element that the stage has begun to write, or that it adds to, holds what it has so far.
      const bool hasBegun = write.step <= moment_->now || (write.isAtomic && panel.tense == Tense::Present);
      const ArrayElement element{.array = write.array, .index = write.index};
      if (cell.content == MotionCell::Content::Pending && hasBegun) {
        cell = moment_->cellAt(element, {.stage = row.stage, .before = moment_->now + 1});
      } else if (cell.content == MotionCell::Content::Pending && !cell.writer) {
        cell = moment_->cellOf(element, id);
      }
      cell.mark = std::max(mark, Mark::Plain);
      if (panel.tense == Tense::Present)
        cell.raiseTo(moment_->isChosen(write.thread) ? Mark::WrittenByChosen : Mark::Active);
    }
    return panel;
  }

  void addLink(MotionDrawing& drawing, const Link& link) const {
    const LoggedRead& read = log_->reads[link.edge.read];
    const auto from = drawing.panels[link.fromRow].find(read.index);
    if (!from) return;
    MotionCell& source = drawing.panels[link.fromRow].cells[*from];
    if (rows_[link.fromRow].firstWrite == kNoWrite) source.raiseTo(Mark::Plain);
    if (!source.reader && !read.isKept) source.reader = read.thread;
    const bool isChosen = moment_->isChosen(read.thread);
    if (link.edge.write == kNoWrite) {
      if (isChosen) source.raiseTo(Mark::ReadByChosen);
      return;
    }
    const LoggedWrite& write = log_->writes[link.edge.write];
    const auto to = drawing.panels[link.toRow].find(write.index);
    if (!to) return;
    const Tense tense = moment_->tenseOf(write.stage);
    drawing.links.push_back({.from = {.panel = link.fromRow, .cell = *from},
                             .to = {.panel = link.toRow, .cell = *to},
                             .thread = write.thread,
                             .tense = tense,
                             .isChosen = tense == Tense::Present && moment_->isChosen(write.thread),
                             .choosesPlace = write.choosesPlace});
    if (drawing.links.back().isChosen) source.raiseTo(Mark::ReadByChosen);
  }

  const FlowMoment* moment_;
  const FlowLog* log_;
  std::optional<Zoom> zoom_;
  std::vector<Row> rows_;
  std::vector<Link> links_;
  std::map<Part, std::vector<int64_t>> used_;
  std::map<Part, std::vector<int64_t>> columns_;
};

}  // namespace

LabelledDrawing drawRows(const FlowMoment& moment) { return RowDrawer(moment).draw(); }

}  // namespace warpdial::debug
