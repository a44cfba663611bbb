// The picture of memory at one moment, as plain values: stretches of arrays, and links from read to written elements.
#pragma once

#include "engine/analysis/array_names.h"
#include "engine/analysis/finding.h"
#include "engine/debug/timeline.h"

namespace warpdial::debug {

/// An array as a run of numbers. A vector or a struct is several of them.
struct MotionArray {
  NamedArray named;
  int region = kNoRegion;  ///< None for the registers that a shuffle exchanges, which have one cell for each thread.
  Space space = Space::Global;
  std::optional<ElementType> type{};
  unsigned cellBytes = 0;  ///< 0 until the first access has shown it.
  int64_t rowLength = 0;   ///< 0 unless it is a matrix.

  bool isRegisters() const { return region == kNoRegion; }
  int64_t count() const { return static_cast<int64_t>(named.bounds.bytes / std::max(cellBytes, 1U)); }
  /// "tile[3][16]"
  std::string nameOf(int64_t index) const;
  /// "28" or "1.5"; in hexadecimal where the type is not known.
  std::string textOf(uint64_t bits) const;
  double numberOf(uint64_t bits) const;
};

enum class Tense : uint8_t { Past, Present, Future };

struct MotionCell {
  enum class Content : uint8_t {
    Value,
    Unwritten,
    Pending,  ///< It belongs to a step that has yet to run.
    Partial,  ///< Only some of its bytes were written.
    Outside   ///< It lies past an end of its array.
  };
  /// How much it matters to the present step, in rising order.
  enum class Mark : uint8_t { Quiet, Plain, Active, OfChosenWarp, ReadByChosen, WrittenByChosen, Faulty };
  struct Writer {
    Moment step = 0;
    int line = 0;
    uint16_t thread = 0;
    bool isAtomic = false;
  };

  uint64_t bits = 0;
  Content content = Content::Pending;
  Mark mark = Mark::Plain;
  std::optional<uint16_t> reader{};  ///< One of the threads that read it.
  std::optional<Writer> writer{};    ///< Absent where the value is older than the steps that were followed.

  void raiseTo(Mark least) { mark = std::max(mark, least); }
};

/// Some of an array's elements at one time. They need not be neighbours.
struct MotionPanel {
  size_t array = 0;     ///< In Motion::arrays.
  std::string label{};  ///< "gap = 4" or "line 9". Empty where it is only read.
  Tense tense = Tense::Past;
  int level = 0;          ///< Values flow from lower levels to higher ones.
  int64_t rowLength = 0;  ///< 0 for a single row, whose columns are then the elements' indexes.
  std::vector<int64_t> rows{0};
  std::vector<int64_t> columns{};
  std::vector<MotionCell> cells{};  ///< Row by row.
  Moment before = 0;                ///< Its values were written before this moment.

  int64_t indexOf(size_t cell) const {
    return rows[cell / columns.size()] * rowLength + columns[cell % columns.size()];
  }
  std::optional<uint32_t> find(int64_t index) const;
};

struct CellPlace {
  uint32_t panel = 0;
  uint32_t cell = 0;

  auto operator<=>(const CellPlace&) const = default;
};

struct MotionLink {
  CellPlace from;
  CellPlace to;
  uint16_t thread = 0;
  Tense tense = Tense::Past;
  bool isChosen = false;
  bool choosesPlace = false;  ///< The value said which element an atomic was to count in, as in a histogram.
};

struct MotionDrawing {
  std::vector<MotionPanel> panels{};
  std::vector<MotionLink> links{};

  const MotionCell& at(CellPlace place) const { return panels[place.panel].cells[place.cell]; }
  MotionCell& at(CellPlace place) { return panels[place.panel].cells[place.cell]; }
};

/// One thread's present work, with a few neighbours of each element: the sources at level 0, and the target at 1.
struct MotionCloseUp {
  MotionDrawing drawing{};
  unsigned thread = 0;  ///< Another than the chosen one, where that has nothing to do in this stage.
  int line = 0;
  size_t sourcesLeftOut = 0;
};

/// A finding, at the element that it is about.
struct MotionFault {
  struct Access {
    std::optional<uint64_t> otherBlock{};
    unsigned thread = 0;
    int line = 0;
    Operation operation = Operation::Load;
  };

  Finding finding;
  std::vector<Access> accesses{};  ///< The earlier first.
  size_t array = 0;
  std::optional<int64_t> index{};  ///< Absent where no access was found for it.
  std::optional<CellPlace> place{};
};

/// All that the picture of one moment is drawn from. It includes what the step that is about to run will write.
struct Motion {
  enum class Layout : uint8_t {
    Rows,  ///< A row for each stage, with time running down.
    Grids  ///< Each array once, as it stands now.
  };

  Layout layout = Layout::Rows;
  std::vector<MotionArray> arrays{};  ///< One for each region, and then the registers.
  std::vector<int> choices{};         ///< The regions that the block uses.
  std::optional<int> chosenRegion{};
  MotionDrawing drawing{};
  MotionCloseUp closeUp{};
  std::optional<MotionFault> fault{};
  std::string stageLabel{};  ///< Of the present stage.
  std::string caveat{};      ///< What the lines leave out, as a sentence.
};

}  // namespace warpdial::debug
