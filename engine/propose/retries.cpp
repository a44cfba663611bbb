#include "engine/propose/retries.h"

namespace warpdial::propose {
namespace {

constexpr int64_t kLeastSize = 4;
constexpr size_t kMostNumbersAlone = 12;
constexpr size_t kLikelyBlocks = 6;

class Retries {
 public:
  Retries(const FirstTrial& first, const Trial& trial)
      : first_(first), trial_(trial), base_(first.choices), outcome_(first.outcome) {
    base_.setsSymbols = true;
  }

  bool run() {
    if (outcome_ == Outcome::Refused && keepBlockAlone()) return true;
    if (outcome_ == Outcome::Endless && shrinkUntilItEnds()) return true;
    if (outcome_ == Outcome::Endless) return false;
    if (otherData()) return true;
    if (first_.spelledOut) return false;
    base_.trustsSizes = false;
    // Where nothing is stored, a guard on some number has usually failed. An error more often comes from the block.
    if (outcome_ == Outcome::StoresNothing && (smallerNumbers(16) || allSmall() || smallerNumbers(0))) return true;
    if (otherBlocks(base_.size, kLikelyBlocks) || smallerNumbers(16) || otherBlocks(base_.size)) return true;
    const bool flat = first_.choices.size > 1024;
    std::array<int64_t, 3> sizes{32, 256, 1024};
    if (flat) sizes = {1024, 256, 32};
    for (const int64_t size : sizes) {
      if ((first_.outcome != Outcome::Endless || size < base_.size) && otherBlocks(size)) return true;
    }
    return otherBlocks(kLeastSize);
  }

 private:
  bool isGood(const Choices& choices, uint64_t budget = kFirstBudget) {
    return (last_ = trial_(choices, budget)) == Outcome::Good;
  }

  Choices reading(bool shrinks, int64_t size, Fill fill, const std::optional<Extents>& block = {}) const {
    return {.trustsSizes = false,
            .shrinks = shrinks,
            .block = block,
            .size = size,
            .integers = fill,
            .setsSymbols = true,
            .readsGrid = base_.readsGrid};
  }

  /// Choices that take nothing from the file's launch. With `Fill::Ones`, every guessed integer is `size` too.
  static Choices guessing(int64_t size, Fill fill) {
    return {.readsFile = false,
            .trustsSizes = false,
            .size = size,
            .sizesAll = fill == Fill::Ones,
            .integers = fill,
            .setsSymbols = true};
  }

  std::vector<Fill> fillsOf(std::vector<Fill> all) const {
    if (!first_.draft.guessesIntegers) all.resize(1);
    return all;
  }

  /// The file's grid may be empty or too large with the numbers that were found, and its block still right.
  bool keepBlockAlone() {
    Choices choices = base_;
    choices.readsGrid = false;
    isGood(choices);
    if (last_ != Outcome::Refused) std::tie(base_, outcome_) = std::pair(choices, last_);
    return last_ == Outcome::Good;
  }

  /// Each of these trials may spend its whole budget, so they are few. The first that ends is the base for all others.
  bool shrinkUntilItEnds() {
    const auto ends = [&](const Choices& choices, uint64_t budget) {
      isGood(choices, budget);
      if (last_ < Outcome::Endless) std::tie(base_, outcome_) = std::pair(choices, last_);
      return last_ < Outcome::Endless;
    };
    Choices choices = base_;
    for (const int64_t size : {base_.size, int64_t{1024}, int64_t{128}, int64_t{32}, kLeastSize}) {
      if (size > base_.size) continue;
      for (const Fill fill : fillsOf({Fill::Random, Fill::Small})) {
        choices.integers = fill;
        if (size == base_.size && ends(choices, kShortBudget)) return outcome_ == Outcome::Good;
        if (ends(reading(true, size, fill), kShortBudget)) return outcome_ == Outcome::Good;
      }
    }
    const bool ended = ends(guessing(kLeastSize, Fill::Small), kFirstBudget) ||
                       ends(guessing(1, Fill::Ones), kFirstBudget) ||
                       ends(reading(true, kLeastSize, Fill::Zeros), kShortBudget);
    return ended && outcome_ == Outcome::Good;
  }

  bool otherData() {
    Choices choices = base_;
    return std::ranges::any_of(fillsOf({Fill::Random, Fill::Small, Fill::Iota, Fill::Zeros, Fill::Ones}),
                               [&](Fill fill) {
                                 choices.integers = fill;
                                 return isGood(choices);
                               });
  }

  /// A guessed number may be a place in the data, or the size of a part of it, and so less than the other guesses.
  bool smallerNumbers(int64_t small) {
    constexpr uint64_t kEveryOther = 0x5555'5555'5555'5555;
    const size_t count = first_.draft.guessedNumbers;
    std::vector<uint64_t> sets;
    for (size_t i = std::min(count, kMostNumbersAlone); i-- > 0;) sets.push_back(uint64_t{1} << i);
    if (count > 1) sets.insert(sets.end(), {kEveryOther, ~kEveryOther, ~uint64_t{1}, ~uint64_t{0}});
    Choices choices = base_;
    choices.small = std::min(small, base_.size / 2);
    return std::ranges::any_of(sets, [&](uint64_t set) {
      choices.smallNumbers = set;
      return isGood(choices);
    });
  }

  bool allSmall() {
    Choices choices = base_;
    std::tie(choices.smallNumbers, choices.small) = std::pair(~uint64_t{0}, kLeastSize);
    return isGood(choices);
  }

  bool otherBlocks(int64_t size, size_t most = SIZE_MAX) {
    const bool shrinks = outcome_ == Outcome::Refused || base_.shrinks || size != base_.size;
    std::vector<std::optional<Extents>> blocks{std::nullopt};
    blocks.insert(blocks.end(), first_.otherBlocks.begin(), first_.otherBlocks.end());
    blocks.resize(std::min(blocks.size(), most));
    for (const auto& block : blocks) {
      const auto suits = [&](Fill fill) { return isGood(reading(shrinks, size, fill, block)); };
      if (std::ranges::any_of(fillsOf({Fill::Random, Fill::Small, Fill::Iota}), suits)) return true;
      if (last_ == Outcome::Endless) break;  // Another block would not help.
    }
    return isGood(guessing(size, Fill::Small)) || isGood(guessing(size, Fill::Ones));
  }

  const FirstTrial& first_;
  const Trial& trial_;
  Choices base_;
  Outcome outcome_;  ///< Of `base_`.
  Outcome last_ = Outcome::Good;
};

}  // namespace

bool retry(const FirstTrial& first, const Trial& trial) { return Retries(first, trial).run(); }

}  // namespace warpdial::propose
