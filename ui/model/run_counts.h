// Every count of one run, each with its name, its unit and how it came about.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

enum class CountUnit : uint8_t { Things, Bytes, Microseconds, Rate, Percent, Ways, Words };
/// LessOfSome is for what is no cost in itself: it is judged only where both runs have some.
enum class Desired : uint8_t { None, Less, LessOfSome, More };

struct RunCount {
  static constexpr uint64_t kWholeGrid = ~uint64_t{0};

  std::string name{};
  std::string help{};
  CountUnit unit = CountUnit::Things;
  Desired preference = Desired::Less;
  bool growsWithSize = false;     ///< A total, which cannot be judged against that of a larger problem.
  std::optional<double> value{};  ///< Absent where it is not known.
  /// What stands in place of the value: a verdict, or why there is none. For a rate, it is the unit.
  std::string words{};
  std::string basis{};         ///< "recorded", "scaled from 5 of 1,024 blocks"
  bool isApproximate = false;  ///< An estimate, or scaled from a sample.
  /// For a count of findings: how many blocks were checked to their end. Fewer findings in fewer blocks prove nothing.
  uint64_t checkedBlocks = kWholeGrid;

  /// "≈ 268 M", "32-way", "1.42 ms"
  std::string text() const;
};

/// The same rows in the same order for any scene that has a result, with the most telling first.
std::vector<RunCount> countsOf(const Scene& scene);

}  // namespace warpdial::ui
