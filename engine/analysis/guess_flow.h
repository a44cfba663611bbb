// Tells which guessed arguments and made-up contents an access or a branch depends on.
#pragma once

#include "engine/analysis/finding.h"
#include "engine/trace/data_flow.h"

namespace warpdial {

/// Names from Experiment::guessed.
struct Guesses {
  std::set<std::string> values;
  std::set<std::string> contents;
  bool block = false;
  bool grid = false;

  bool empty() const { return values.empty() && contents.empty() && !block && !grid; }
  Guesses& operator+=(const Guesses& other);
};

/// Makes the finding a warning, and says why, unless there are no guesses.
void blameGuesses(Finding& finding, const Guesses& guesses);

class GuessFlow {
 public:
  GuessFlow(Job job, const trace::Code& code, const std::vector<Region>& regions, const trace::GlobalMap& globals);

  /// Those behind the op's first operand, which is an address or a mask.
  Guesses behindAddress(uint32_t position);

  /// The conditions under which a thread gets to an op, sorted by how surely some real input would meet them.
  struct Conditions {
    Guesses edges;  ///< Tests of the thread's place in the whole grid, as in `if (i < n)`.
    Guesses loops;
    Guesses others;

    Guesses all() const;
  };
  Conditions behindBranches(uint32_t position);
  std::vector<const trace::Op*> readsBehindBranches(uint32_t position);
  /// Those behind any branch of the kernel.
  Guesses behindAnyBranch();
  /// Guessed macros and template arguments, which the compiled code shows no trace of.
  Guesses compiledIn() const;

  /// The globals that the op's address may point into; absent for any.
  std::optional<std::vector<size_t>> globalsAt(uint32_t position);
  /// Whether its address comes from an atomic, as where a filter appends to a list.
  bool isPlacedByAtomic(uint32_t position);

 private:
  using Use = trace::DataFlow::Use;

  Guesses behind(std::vector<Use> uses);
  void addRegion(int region, Guesses& guesses) const;
  void addArgument(uint64_t offset, Guesses& guesses) const;
  void addRead(const trace::Op& read, Guesses& guesses, std::vector<Use>& uses);

  const GuessedParts* guessed_;
  const CompiledKernel* kernel_;
  const trace::Code* code_;
  const std::vector<Region>* regions_;
  const trace::GlobalMap* globals_;
  trace::DataFlow flow_;
};

}  // namespace warpdial
