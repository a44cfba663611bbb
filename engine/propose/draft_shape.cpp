// The block, the grid and the dynamic shared memory of a draft.
#include <fmt/core.h>
#include <cmath>

#include "engine/propose/drafting.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Part = Proposal::Part;
using source::Formula;
using source::MaybeFormula;
using source::Tokens;

/// The refusal of this part of the launch, unless the user's arguments or the choices have changed its value.
const Refusal* refusalOf(Drafting& draft, Part part, Tokens tokens) {
  const Refusal* refusal = draft.instance.ownRefusal(part);
  for (unsigned axis = 0; axis < 3 && refusal != nullptr; ++axis) {
    const MaybeFormula side = draft.reader.extent(tokens, axis);
    if (!side || std::floor(side->value) != refusal->stated[axis]) return nullptr;
  }
  return refusal;
}

/// Keeps the file's expressions within the legal values, so that they still follow the sliders.
void makeLegal(Drafting& draft, const Refusal& refusal, Extents& extents) {
  std::vector<std::string> tests;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint32_t legal = refusal.legal[axis];
    if (legal == refusal.stated[axis]) continue;
    const bool isOver = legal < refusal.stated[axis];
    std::string& side = extents[axis];
    tests.push_back(fmt::format("({}) {} {}", side, isOver ? ">" : "<", legal));
    if (parseInteger(side)) {
      side = std::to_string(legal);
    } else {
      side = fmt::format("{}({}, {})", isOver ? "min" : "max", legal, side);
    }
  }
  draft.file.refused.push_back(
      {.part = refusal.part, .finding = refusal.finding, .when = join(tests, " || "), .isReplaced = true});
  draft.guessesShape = true;
}

/// Null where some dimension cannot be told. A fixed 0 most often only holds a place, so it needs `allowsZero`.
std::optional<Extents> readExtents(Drafting& draft, Tokens tokens, bool allowsZero, Basis& basis) {
  Extents extents;
  MaybeFormula doubted = Formula::number(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const MaybeFormula formula = draft.reader.extent(tokens, axis);
    if (!formula || formula->value < 0 || (formula->isFixed && formula->value < 1 && !allowsZero)) return std::nullopt;
    extents[axis] = formula->text;
    if (formula->isReal && !formula->text.starts_with("ceil(")) extents[axis] = fmt::format("floor({})", formula->text);
    if (!formula->isSure) doubted = formula;
  }
  basis = draft.basisOf(doubted);
  return extents;
}

/// From here on, what the host calls its block follows the sliders. A number that the kernel itself uses does not.
void bindBlock(Drafting& draft) {
  const bool isDim3 = draft.reader.typeOfVariable(draft.site.block) == "dim3";
  const unsigned axes = isDim3 ? 3 : 1;
  for (unsigned axis = 0; axis < axes; ++axis) {
    const std::string member = std::string(".") + kAxisNames[axis];
    const MaybeFormula own = draft.reader.extent(draft.site.block, axis);
    const Formula slider = Formula::named("block" + member, own.value_or(Formula::number(16)).value);
    if (isDim3) {
      draft.reader.bind(draft.site.block, slider, member);
    } else if (!own || draft.manifest.findKnob(own->text) == nullptr) {
      draft.reader.bind(draft.site.block, slider);
    }
  }
}

/// In `<<<(n + 255) / 256, 256>>>` the two numbers are one, if the kernel asks for the size of its block.
void followBlock(Drafting& draft, std::string& blocks, unsigned axis) {
  const MaybeFormula own = draft.reader.extent(draft.site.block, axis);
  if (!own || !own->isFixed || !draft.use.sizeAxes[axis]) return;
  const std::string divisor = fmt::format(" / {})", own->text);
  if (blocks.ends_with(divisor))
    blocks.replace(blocks.size() - divisor.size(), divisor.size(), fmt::format(" / block.{})", kAxisNames[axis]));
}

std::string guessGridExtent(const Drafting& draft, unsigned axis) {
  if (axis == 2) return "2";
  if (draft.sizes.empty()) return "4";
  const std::string& size = draft.sizes[std::min<size_t>(axis, draft.sizes.size() - 1)];
  return fmt::format("max(1, ceil({} / block.{}))", size, kAxisNames[axis]);
}

/// The expression for the first multiple of `unit` that is at least `blocks`.
std::string roundedUpTo(const std::string& blocks, const std::string& unit) {
  if (unit == "1") return blocks;
  if (blocks == "1") return unit;
  const std::string factor = parseInteger(unit) ? unit : '(' + unit + ')';
  return fmt::format("ceil({0} / {1}) * {1}", blocks, factor);
}

void addFilesSharedBytes(Drafting& draft, const std::string& expression) {
  Extents bytes{expression};
  Basis basis = Basis::File;
  const Refusal* refusal = refusalOf(draft, Part::SharedBytes, draft.site.sharedBytes);
  if (refusal != nullptr && refusal->lacksOptIn) {
    draft.file.refused.push_back({.part = Part::SharedBytes,
                                  .finding = refusal->finding,
                                  .when = fmt::format("({}) > {}", expression, refusal->legal.x)});
    draft.file.refused.back().finding.message += ". The kernel was examined as if that call were made";
  } else if (refusal != nullptr) {
    makeLegal(draft, *refusal, bytes);
    basis = Basis::Guess;
  }
  draft.manifest.sharedBytes = bytes[0];
  draft.propose(Part::SharedBytes, "smem", bytes[0], basis);
}

bool isGiven(const FileRequest& request, Part part) {
  if (part == Part::Block) return request.block.has_value();
  if (part == Part::Grid) return request.grid.has_value();
  return request.sharedBytes.has_value();
}

}  // namespace

void addBlock(Drafting& draft) {
  Basis basis = Basis::Given;
  auto block = draft.request.block;
  const Refusal* refusal = nullptr;
  if (!block && !draft.choices.block) {
    refusal = refusalOf(draft, Part::Block, draft.site.block);
    block = readExtents(draft, draft.site.block, refusal != nullptr, basis);
  }
  if (!block) {
    block = draft.choices.block.value_or(
        blockGuesses(draft.kernel, draft.use, kernelConstants(draft.unit, draft.instance)).front());
    basis = draft.basisOf({});
    draft.guessesBlock = true;
  }
  if (draft.choices.keepsBlock && !draft.guessesBlock) basis = Basis::File;
  if (refusal != nullptr) {
    makeLegal(draft, *refusal, *block);
    basis = Basis::Guess;
    draft.replacesBlock = true;
  }
  draft.file.block = *block;
  draft.propose(Part::Block, "block", spellExtents(*block), basis);
  bindBlock(draft);
}

void addGrid(Drafting& draft, const Extents& cluster) {
  Basis basis = Basis::Given;
  auto grid = draft.request.grid;
  const Refusal* refusal = nullptr;
  if (!grid && draft.choices.readsGrid) {
    refusal = refusalOf(draft, Part::Grid, draft.site.grid);
    grid = readExtents(draft, draft.site.grid, refusal != nullptr, basis);
  }
  if (!grid) {
    grid = {"1", "1", "1"};
    // A barrier over the grid is traced only in a grid of one block.
    for (unsigned axis = 0; axis < 3 && !draft.kernel.syncsGrid; ++axis) {
      if (draft.use.blockAxes[axis]) (*grid)[axis] = guessGridExtent(draft, axis);
    }
    std::ranges::transform(*grid, cluster, grid->begin(), roundedUpTo);
    basis = draft.basisOf({});
  }
  for (unsigned axis = 0; axis < 3 && !draft.request.grid; ++axis) followBlock(draft, (*grid)[axis], axis);
  if (refusal != nullptr) {
    makeLegal(draft, *refusal, *grid);
    basis = Basis::Guess;
  }
  draft.manifest.fittedGrid = *grid;
  draft.propose(Part::Grid, "grid", spellExtents(*grid), basis);
}

void addSharedBytes(Drafting& draft) {
  const bool forgotten = draft.use.dynamicShared && !draft.site.grid.empty() && draft.site.sharedBytes.empty();
  MaybeFormula read = Formula::number(0);
  if (!forgotten) read = draft.reader.value(draft.site.sharedBytes);
  if (forgotten && !draft.request.sharedBytes)
    draft.file.notes.emplace_back(
        "found no third number in the <<<…>>>, so the file gives its extern shared array no memory");
  if (draft.request.sharedBytes) {
    draft.propose(Part::SharedBytes, "smem", draft.manifest.sharedBytes = *draft.request.sharedBytes, Basis::Given);
  } else if (read && read->isSure && !read->isReal && read->value >= 0 && !draft.guessesBlock &&
             draft.choices.trustsSizes && (!draft.request.block || read->text.find("block.") != std::string::npos)) {
    addFilesSharedBytes(draft, read->text);
  } else if (draft.use.dynamicShared) {
    draft.file.guessesSharedBytes = true;
    draft.propose(Part::SharedBytes, "smem", "what the kernel touches", Basis::Guess);
  }
}

/// A launch is refused all the same where the draft follows another one, or has a guess in its place.
void addOtherRefusals(Drafting& draft) {
  const std::vector<RefusedPart> followed = draft.file.refused;
  for (const Refusal& refusal : draft.instance.refusals) {
    if (isGiven(draft.request, refusal.part)) continue;
    if (&refusal == draft.instance.ownRefusal(refusal.part)) {
      const bool isAsStated =
          refusal.part == Part::SharedBytes && refusalOf(draft, refusal.part, draft.site.sharedBytes) != nullptr;
      if (std::ranges::count(followed, refusal.part, &RefusedPart::part) > 0 ||
          (givesNumbers(draft.request) && !isAsStated))
        continue;
    }
    draft.file.refused.push_back({.part = refusal.part, .finding = refusal.finding});
  }
}

}  // namespace warpdial::propose
