// The places in a kernel's source where a barrier would come between two lines, and the edit that puts one there.
#pragma once

#include "engine/fix/divergence.h"
#include "engine/fix/rewrite.h"

namespace warpdial::fix {

/// A place between two statements.
struct BarrierPlace {
  const source::Statement* owner = nullptr;  ///< The loop, branch or block that has the body; null for a function.
  const source::Body* body = nullptr;
  size_t index = 0;  ///< Of the statement that comes next.
  int loops = 0;     ///< Those round it in its function.
  Agreement agreement = Agreement::Block;

  /// The token that the barrier would follow.
  const source::Token& previous() const;
};

struct Barrier {
  BarrierPlace place;
  bool isWarps = false;

  std::string_view call() const { return isWarps ? "__syncwarp()" : "__syncthreads()"; }
};

/// Whether a barrier goes as soon as it can after the first access, or as late as it can before the second.
enum class Side : uint8_t { Early, Late };

class BarrierPlaces {
 public:
  BarrierPlaces(const source::Unit& unit, const source::Declaration& kernel);

  /// One for each way from one line to the other that has no barrier: straight on, and round each loop that holds both.
  /// None is where the lanes of a warp could part.
  std::vector<BarrierPlace> between(int line, int otherLine, Side side) const;

 private:
  struct Search;

  /// Whether the tokens, or a function that they call, have that line.
  bool touches(source::Tokens tokens, int line, int depth = 0) const;
  void searchBody(BarrierPlace place, Search& search) const;
  void add(BarrierPlace place, size_t index, Search& search) const;

  const source::Unit& unit_;
  Divergence divergence_;
  std::set<const source::Declaration*> needed_;
};

/// Each barrier has a line of its own where it can, indented as its neighbours are. With `keepsLines`, none has, so
/// that a trace of the new text has the old line numbers.
Insertions insertionsFor(const std::string& text, std::vector<Barrier> barriers, bool keepsLines);

}  // namespace warpdial::fix
