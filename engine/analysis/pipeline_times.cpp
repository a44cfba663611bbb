#include "engine/analysis/pipeline_times.h"

#include <deque>
#include <map>
#include <set>

namespace warpdial {
namespace {

/// The work before each event. Only the shown block's is known, so the others of its cluster are taken to do the same.
std::vector<PipelineWork> workOfEvents(const PipelineLog& log) {
  using Spot = std::tuple<unsigned, int, PipelineEvent::Kind>;
  std::map<Spot, std::vector<PipelineWork>> known;
  for (const PipelineEvent& event : log.events) {
    if (event.rank == log.shownRank) known[{event.warp, event.line, event.kind}].push_back(event.before);
  }
  std::map<std::pair<unsigned, Spot>, size_t> visits;
  std::vector<PipelineWork> work;
  work.reserve(log.events.size());
  for (const PipelineEvent& event : log.events) {
    const Spot spot(event.warp, event.line, event.kind);
    const std::vector<PipelineWork>& alike = known[spot];
    const size_t visit = visits[{event.rank, spot}]++;
    work.push_back(visit < alike.size() ? alike[visit] : PipelineWork());
  }
  return work;
}

/// Runs the warps' events in the order of their times, so that those who share a tensor core or a block's copy engine
/// get it in the order in which they ask.
class PipelineClock {
 public:
  explicit PipelineClock(const PipelineLog& log)
      : log_(&log), work_(workOfEvents(log)), times_(log.events.size()), gates_(log.gates.size()) {
    std::map<Place, std::set<unsigned>> multiplying;
    for (size_t index = 0; index < log.events.size(); ++index) {
      const PipelineEvent& event = log.events[index];
      warps_[{event.rank, event.warp}].events.push_back(index);
      if (!event.waits() && event.gate != PipelineGate::kNone) ++gates_[event.gate].lacking;
      if (work_[index].tensorCycles > 0) multiplying[coreOf(event)].insert(event.warp);
    }
    for (const auto& [core, warps] : multiplying) sharers_[core] = warps.size();
  }

  std::vector<EventTime> run() {
    while (Warp* warp = nextWarp()) runNext(*warp);
    return std::move(times_);
  }

 private:
  using Kind = PipelineEvent::Kind;
  using Place = std::pair<unsigned, unsigned>;  ///< A rank, and a warp or a tensor core.

  struct Gate {
    size_t lacking = 0;
    double opens = 0;
    std::optional<size_t> cause;
    double causeEnds = 0;
  };

  struct Warp {
    std::deque<size_t> events;
    double clock = 0;
    std::optional<size_t> lastLoad;
  };

  static Place coreOf(const PipelineEvent& event) { return {event.rank, event.warp % PipelineCosts::kTensorCores}; }

  /// An mma holds its warp up, and the warps that share a core take turns at every one.
  double cyclesBefore(size_t index) {
    const PipelineWork& work = work_[index];
    if (work.tensorCycles == 0) return work.instructions;
    const uint64_t tensorCycles = work.tensorCycles * sharers_[coreOf(log_->events[index])];
    return static_cast<double>(std::max<uint64_t>(work.instructions, tensorCycles));
  }

  /// The warp whose next event comes first. Should all be held up, which no trace gives, the first in the log goes on.
  Warp* nextWarp() {
    Warp* next = nullptr;
    std::pair<bool, double> least;
    for (auto& [place, warp] : warps_) {
      if (warp.events.empty()) continue;
      const PipelineEvent& event = log_->events[warp.events.front()];
      std::pair when(false, warp.clock + cyclesBefore(warp.events.front()));
      if (event.kind == Kind::Pass && gates_[event.gate].lacking > 0)
        when = {true, static_cast<double>(warp.events.front())};
      if (next != nullptr && when >= least) continue;
      next = &warp;
      least = when;
    }
    return next;
  }

  static double landing(double& freeFrom, double asked, uint32_t bytes) {
    freeFrom = std::max(freeFrom, asked) + static_cast<double>(bytes) / PipelineCosts::kCopyBytesPerCycle;
    return freeFrom + PipelineCosts::kCopyLatency;
  }

  void runNext(Warp& warp) {
    const size_t index = warp.events.front();
    warp.events.pop_front();
    const PipelineEvent& event = log_->events[index];
    EventTime& time = times_[index];
    time.workStart = warp.clock;
    time.reached = time.start = time.end = warp.clock += cyclesBefore(index);
    size_t opener = index;
    switch (event.kind) {
      case Kind::BulkLoad:
      case Kind::AsyncLoad:
        time.end = landing(loadsFreeFrom_[event.toRank], time.start, event.amount);
        warp.lastLoad = index;
        break;
      case Kind::BulkStore: time.end = landing(storesFreeFrom_[event.rank], time.start, event.amount); break;
      case Kind::Product:
        time.start = std::max(time.start, coresFreeFrom_[coreOf(event)]);
        time.end = coresFreeFrom_[coreOf(event)] = time.start + event.amount;
        break;
      case Kind::ArriveAfterCopies:
        if (warp.lastLoad && times_[*warp.lastLoad].end > time.end) opener = *warp.lastLoad;
        time.end = times_[opener].end;
        break;
      case Kind::Pass: waitAt(gates_[event.gate], log_->gates[event.gate].kind, warp, time); return;
      case Kind::Arrive:
      case Kind::Hang:
      case Kind::End: break;
    }
    if (event.waits() || event.gate == PipelineGate::kNone) return;
    Gate& gate = gates_[event.gate];
    --gate.lacking;
    // Like blocks arrive together, and the shown one's warp then says more.
    const double lead = event.rank == log_->shownRank ? 0 : PipelineCosts::kBarrierLatency;
    if (!gate.cause || time.end - lead > gate.causeEnds)
      std::tie(gate.cause, gate.causeEnds) = std::pair(opener, time.end - lead);
    gate.opens = std::max(gate.opens, time.end);
  }

  static void waitAt(const Gate& gate, PipelineGate::Kind kind, Warp& warp, EventTime& time) {
    const bool isBarrier = kind <= PipelineGate::Kind::ClusterBarrier;
    time.end = warp.clock = std::max(warp.clock, gate.opens + (isBarrier ? PipelineCosts::kBarrierLatency : 0));
    time.cause = gate.cause;
  }

  const PipelineLog* log_;
  std::vector<PipelineWork> work_;
  std::vector<EventTime> times_;
  std::vector<Gate> gates_;
  std::map<Place, Warp> warps_;
  std::map<Place, size_t> sharers_;
  std::map<Place, double> coresFreeFrom_;
  std::map<unsigned, double> loadsFreeFrom_;
  std::map<unsigned, double> storesFreeFrom_;
};

/// How many 16-bit multiply-adds take as long as one of that instruction's.
double weightOfProducts(const ptx::Instruction& mma) {
  constexpr std::array<std::pair<std::string_view, double>, 9> kWeights{{{"f64", 16},
                                                                         {"tf32", 2},
                                                                         {"s8", 0.5},
                                                                         {"u8", 0.5},
                                                                         {"e4m3", 0.5},
                                                                         {"e5m2", 0.5},
                                                                         {"s4", 0.25},
                                                                         {"u4", 0.25},
                                                                         {"b1", 0.0625}}};
  const auto* const type = std::ranges::find_if(kWeights, [&](const auto& row) { return mma.has(row.first); });
  return type == kWeights.end() ? 1 : type->second;
}

}  // namespace

std::optional<ProductShape> shapeOfMatrices(const ptx::Instruction& instruction) {
  for (const std::string_view modifier : instruction.modifiers) {
    const size_t n = modifier.find('n');
    const size_t k = modifier.find('k');
    if (!modifier.starts_with('m') || k == std::string_view::npos || n > k) continue;
    const auto rows = parseInteger(modifier.substr(1, n - 1));
    const auto columns = parseInteger(modifier.substr(n + 1, k - n - 1));
    const auto depth = parseInteger(modifier.substr(k + 1));
    if (!rows || !columns || !depth) continue;
    return ProductShape{
        .m = static_cast<unsigned>(*rows), .n = static_cast<unsigned>(*columns), .k = static_cast<unsigned>(*depth)};
  }
  return std::nullopt;
}

uint32_t tensorCyclesOf(const ptx::Instruction& mma) {
  const auto shape = shapeOfMatrices(mma);
  if (!shape || (mma.opcode == "wmma" && !mma.has("mma"))) return 0;
  const double products = weightOfProducts(mma) * shape->m * shape->n * shape->k;
  return std::max(1U, static_cast<uint32_t>(products / PipelineCosts::kHalfProductsPerCycle));
}

/// A warp has 16 rows of the product. K is 256 bits deep in every type, or twice that with half of A left out.
uint32_t tensorCyclesOf(const WarpgroupProduct& product) {
  return 16 * product.n * 16 / PipelineCosts::kHalfProductsPerCycle;
}

std::vector<EventTime> timeEvents(const PipelineLog& log) { return PipelineClock(log).run(); }

}  // namespace warpdial
