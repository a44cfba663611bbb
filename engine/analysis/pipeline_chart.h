// A PipelineLog as the rows and bars of a timeline. Its times are those of pipeline_times.h.
#pragma once

#include "engine/analysis/pipeline_log.h"

namespace warpdial {

struct PipelineRow {
  enum class Kind : uint8_t { Warps, Stage, OtherLoads, Stores, Cluster };

  Kind kind = Kind::Warps;
  unsigned stage = 0;
  unsigned tracks = 1;  ///< Bars that overlap lie one under the other.
  // Like warps share a row, which shows one of them.
  unsigned firstWarp = 0;
  unsigned warps = 1;
  unsigned shownWarp = 0;
  bool loads = false;
  bool computes = false;

  bool isProducer() const { return loads && !computes; }
  bool isConsumer() const { return computes && !loads; }
};

struct PipelineBar {
  enum class Kind : uint8_t {
    Issue,  ///< A warp starts a copy. It takes no time.
    Load,
    Held,  ///< From a fill's landing until the last read of it.
    Store,
    Product,
    Read,  ///< Work with no product that reads a stage.
    Work,
    Wait,
    Hang,
    Arrival,  ///< Of another block, which ends a wait. It takes no time.
  };
  static constexpr Names<Kind, 10> kKindNames{
      {"issue", "load", "held", "store", "product", "read", "work", "wait", "endless wait", "arrival"}};

  /// What a wait ends with.
  struct Cause {
    size_t event = 0;
    std::optional<size_t> row{};  ///< Absent for a warp that has none.
    unsigned track = 0;
    std::optional<unsigned> stage{};
  };

  Kind kind = Kind::Work;
  size_t row = 0;
  unsigned track = 0;
  double start = 0;
  double end = 0;
  std::optional<unsigned> stage{};
  int line = 0;
  size_t event = 0;  ///< The first, where there are several.
  uint64_t bytes = 0;
  std::optional<Cause> cause{};
};

struct PipelineChart {
  std::vector<PipelineRow> rows;  ///< Producers, stages, the other warps, stores, the rest of the cluster.
  std::vector<PipelineBar> bars;
  unsigned stages = 0;
  size_t turns = 0;  ///< How many times a stage is filled, with fills that are in flight side by side as one.
  double end = 0;
};

PipelineChart chartOf(const PipelineLog& log);

}  // namespace warpdial
