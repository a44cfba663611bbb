#include "engine/analysis/guess_flow.h"

#include <fmt/core.h>
#include "engine/trace/ops/bulk_copy.h"

namespace warpdial {
namespace {

using trace::Op;
using trace::Role;

std::string listOf(const std::set<std::string>& names) { return join({names.begin(), names.end()}, ", "); }

bool isBlockIndex(trace::Slot slot) {
  return slotOf(trace::Special::CtaidX) <= slot && slot <= slotOf(trace::Special::CtaidZ);
}

/// Whether a shared or local read may get what that op wrote.
bool mayFeed(const Op& write, const Op& read) {
  if (write.role != Role::Stores && write.role != Role::Updates && write.role != Role::Copies) return false;
  if (write.role != Role::Copies && write.space && read.space && write.space != read.space) return false;
  return write.bounds.bytes == 0 || read.bounds.bytes == 0 || write.bounds.base == read.bounds.base;
}

}  // namespace

Guesses& Guesses::operator+=(const Guesses& other) {
  values.insert(other.values.begin(), other.values.end());
  contents.insert(other.contents.begin(), other.contents.end());
  block |= other.block;
  grid |= other.grid;
  return *this;
}

void blameGuesses(Finding& finding, const Guesses& guesses) {
  if (guesses.empty()) return;
  std::vector<std::string> parts;
  if (guesses.block) parts.emplace_back("the guessed block");
  if (guesses.grid) parts.emplace_back("the guessed grid");
  if (!guesses.values.empty()) parts.push_back("the guessed value of " + listOf(guesses.values));
  if (!guesses.contents.empty()) parts.push_back("the made-up contents of " + listOf(guesses.contents));
  finding.restsOnGuess = true;
  finding.message += fmt::format(" This is only a warning, as it depends on {}. Give the real ones to be sure.",
                                 join(parts, ", and on "));
}

Guesses GuessFlow::Conditions::all() const {
  Guesses all = edges;
  all += loops;
  return all += others;
}

GuessFlow::GuessFlow(Job job, const trace::Code& code, const std::vector<Region>& regions,
                     const trace::GlobalMap& globals)
    : guessed_(&job.experiment.guessed),
      kernel_(&job.shownKernel()),
      code_(&code),
      regions_(&regions),
      globals_(&globals),
      flow_(code) {}

void GuessFlow::addRegion(int region, Guesses& guesses) const {
  const std::string& name = (*regions_)[region].name;
  if (guessed_->contents.contains(name)) guesses.contents.insert(name);
  if (guessed_->values.contains(name)) guesses.values.insert(name);
}

void GuessFlow::addArgument(uint64_t offset, Guesses& guesses) const {
  for (const Parameter& parameter : kernel_->parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      if (offset - leaf.offset < leaf.bytes && guessed_->values.contains(leaf.name)) guesses.values.insert(leaf.name);
    }
  }
}

/// Adds what the read gets from outside the kernel to `guesses`, and what it gets from the kernel itself to `uses`.
void GuessFlow::addRead(const Op& read, Guesses& guesses, std::vector<Use>& uses) {
  const Use address{.position = read.position, .slot = read.in[read.role == Role::Copies ? 1 : 0]};
  uses.push_back(address);
  if (read.role == Role::TestsPhase) return;
  if (read.role == Role::Copies || read.space.value_or(Space::Global) == Space::Global) {
    const auto globals = flow_.globalsAt(address, *globals_);
    // A flag at an address that cannot be followed is CUDA's own, such as that of `grid.sync()`.
    if (!globals && read.order.isStated) return;
    for (size_t global = 0; global < globals_->size(); ++global) {
      if (!globals || std::ranges::count(*globals, global) > 0) addRegion(static_cast<int>(global), guesses);
    }
    if (read.role == Role::Copies || read.space) return;
  }
  if (read.array != kNoRegion) addRegion(read.array, guesses);
  for (const Op& write : code_->ops) {
    if (write.role == Role::CopiesInBulk && write.space == Space::Shared) {
      // Which buffer it brings is in a map, so it may be any.
      for (size_t global = 0; global < globals_->size(); ++global) addRegion(static_cast<int>(global), guesses);
    }
    if (!mayFeed(write, read)) continue;
    if (write.role == Role::Copies) {
      addRead(write, guesses, uses);
    } else {
      for (size_t i = 1; i <= write.count; ++i) uses.push_back({.position = write.position, .slot = write.in[i]});
    }
  }
}

Guesses GuessFlow::behind(std::vector<Use> uses) {
  Guesses guesses;
  if (guessed_->values.empty() && guessed_->contents.empty()) return guesses;
  std::set<const Op*> seen;
  // Reads of one array all lead to the same writes.
  std::set<std::pair<Space, uint64_t>> seenArrays;
  while (!uses.empty()) {
    const trace::DataFlow::Sources sources = flow_.sourcesOf(std::exchange(uses, {}));
    for (const trace::Slot slot : sources.leaves) {
      if (const auto offset = code_->parameterOffsets.find(slot); offset != code_->parameterOffsets.end())
        addArgument(offset->second, guesses);
    }
    for (const Op* read : sources.reads) {
      if (!seen.insert(read).second) continue;
      const Space space = read->space.value_or(Space::Global);
      if (space == Space::Global || seenArrays.emplace(space, read->bounds.base).second) addRead(*read, guesses, uses);
    }
  }
  return guesses;
}

Guesses GuessFlow::behindAddress(uint32_t position) {
  const Op& op = code_->ops[position];
  std::vector<Use> uses{{.position = position, .slot = op.in[0]}};
  // A copy has two addresses, a matrix a stride, and a texture its coordinates.
  if (op.role == Role::Copies || op.role == Role::Loads || op.role == Role::CopiesInBulk)
    uses = trace::DataFlow::inputsOf(op);
  Guesses guesses = behind(uses);
  if (op.role != Role::CopiesInBulk || trace::bulkFormOf(op).rank == 0) return guesses;
  // The map may lie in a buffer, or in any struct among the arguments.
  const Use map{.position = position, .slot = op.in[trace::bulkFormOf(op).stores() ? 0 : 1]};
  const auto globals = flow_.globalsAt(map, *globals_);
  for (size_t global = 0; global < regions_->size(); ++global) {
    const bool mayHoldIt =
        (*regions_)[global].space == Space::Constant || !globals || std::ranges::count(*globals, global) > 0;
    if (mayHoldIt) addRegion(static_cast<int>(global), guesses);
  }
  for (const Parameter& parameter : kernel_->parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      if (leaf.kind == Parameter::Kind::Aggregate) addArgument(leaf.offset, guesses);
    }
  }
  return guesses;
}

GuessFlow::Conditions GuessFlow::behindBranches(uint32_t position) {
  std::vector<Use> edges;
  std::vector<Use> loops;
  std::vector<Use> others;
  for (const trace::DataFlow::Condition& condition : flow_.conditionsOf(position)) {
    const trace::DataFlow::Sources sources = flow_.sourcesOf(condition.use);
    if (sources.reads.empty() && std::ranges::any_of(sources.leaves, isBlockIndex)) {
      edges.push_back(condition.use);
    } else if (condition.endsLoop) {
      loops.push_back(condition.use);
    } else {
      others.push_back(condition.use);
    }
  }
  return {.edges = behind(edges), .loops = behind(loops), .others = behind(others)};
}

Guesses GuessFlow::behindAnyBranch() {
  std::vector<Use> uses;
  for (const Op& op : code_->ops) {
    if (op.guard != trace::kNoSlot) uses.push_back({.position = op.position, .slot = op.guard});
  }
  return behind(uses);
}

std::vector<const Op*> GuessFlow::readsBehindBranches(uint32_t position) {
  std::vector<Use> uses;
  for (const trace::DataFlow::Condition& condition : flow_.conditionsOf(position)) uses.push_back(condition.use);
  return flow_.sourcesOf(uses).reads;
}

Guesses GuessFlow::compiledIn() const {
  Guesses guesses{.values = guessed_->values, .contents = {}};
  std::erase_if(guesses.values, [&](const std::string& value) {
    const std::string name = value.substr(0, value.find_first_of(".["));
    return std::ranges::count(kernel_->parameters, name, &Parameter::name) > 0 ||
           std::ranges::any_of(kernel_->symbols, [&](const Symbol& symbol) { return symbol.layout.name == name; });
  });
  return guesses;
}

std::optional<std::vector<size_t>> GuessFlow::globalsAt(uint32_t position) {
  return flow_.globalsAt({.position = position, .slot = code_->ops[position].in[0]}, *globals_);
}

bool GuessFlow::isPlacedByAtomic(uint32_t position) {
  const auto reads = flow_.sourcesOf(Use{.position = position, .slot = code_->ops[position].in[0]}).reads;
  const auto isAtomic = [](const Op& op) { return op.role == Role::Updates; };
  // One thread may draw the place for its whole block, and pass it on in shared memory.
  return std::ranges::any_of(reads, [&](const Op* read) {
    return isAtomic(*read) || (read->space == Space::Shared && std::ranges::any_of(code_->ops, isAtomic));
  });
}

}  // namespace warpdial
