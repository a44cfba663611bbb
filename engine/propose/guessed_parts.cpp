#include "engine/propose/guessed_parts.h"

#include "engine/source/host_data.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Part = Proposal::Part;

bool isBufferText(std::string_view value) { return value.find('[') != std::string_view::npos; }

/// Whether the user said what the buffer holds. "f32[n]" gives only its size.
bool userFills(const FileRequest& request, const std::string& name) {
  const auto own = std::ranges::find(request.arguments, name, &ArgumentSpec::name);
  if (own == request.arguments.end()) return false;
  const auto* buffer = std::get_if<BufferSpec>(&own->value);
  return buffer != nullptr && (buffer->contents || !trim(own->text).ends_with(']'));
}

/// What the file works out from a guess is a guess too.
bool usesGuess(const Proposal& proposal, const GuessedParts& guessed) {
  return std::ranges::any_of(source::tokenise(proposal.value), [&](const source::Token& token) {
    return guessed.values.contains(std::string(token.text)) || (token == "block" && guessed.block);
  });
}

void markGuessed(const Proposal& proposal, GuessedParts& guessed) {
  if (proposal.part == Part::Block) guessed.block = true;
  if (proposal.part == Part::Grid) guessed.grid = true;
  if (proposal.part == Part::Argument && !isBufferText(proposal.value)) guessed.values.insert(proposal.name);
}

/// A variable that nothing here sets holds zeros. They are a guess where the real program is likely to set it.
void addUnsetVariables(const Manifest& manifest, const CompiledKernel& kernel, const source::Unit& host,
                       GuessedParts& guessed) {
  const auto isSet = [&](const std::string& name) {
    return std::ranges::count(manifest.arguments, name, &ArgumentSpec::name) > 0;
  };
  for (const Symbol& symbol : kernel.symbols) {
    const Parameter& whole = symbol.layout;
    if (!symbol.isUnset || isSet(whole.name)) continue;
    const bool hostSetsIt = symbol.isConstant || source::isSetByHost(host, whole.name);
    for (const Parameter& leaf : whole.leaves()) {
      if (!isSet(leaf.name) && (hostSetsIt || leaf.kind == Parameter::Kind::Pointer)) guessed.values.insert(leaf.name);
    }
  }
}

/// The contents of a buffer that fills an array or a whole struct are the value of that parameter or variable.
void addFilledValues(const Parameter& whole, GuessedParts& guessed) {
  const auto add = [&](const Parameter& one) {
    if (one.kind == Parameter::Kind::Aggregate && guessed.contents.contains(one.name)) guessed.values.insert(one.name);
  };
  add(whole);
  std::ranges::for_each(whole.members, add);
}

}  // namespace

void addGuessedParts(Manifest& manifest, const CompiledKernel& kernel, const source::Unit& host,
                     const std::set<std::string>& cleared) {
  OpenedFile& file = manifest.file();
  GuessedParts& guessed = file.guessed;
  for (const Proposal& proposal : file.proposals) {
    if (proposal.basis == Basis::Guess || (proposal.basis == Basis::File && usesGuess(proposal, guessed)))
      markGuessed(proposal, guessed);
  }
  for (const ArgumentSpec& argument : manifest.arguments) {
    const bool isKnown = cleared.contains(argument.name) || userFills(file.request, argument.name);
    if (std::holds_alternative<BufferSpec>(argument.value) && !isKnown) guessed.contents.insert(argument.name);
  }
  addUnsetVariables(manifest, kernel, host, guessed);
  for (const Parameter& parameter : kernel.parameters) addFilledValues(parameter, guessed);
  for (const Symbol& symbol : kernel.symbols) addFilledValues(symbol.layout, guessed);
}

void addSettledGuesses(OpenedFile& file) {
  for (const Proposal& proposal : file.request.settled) {
    if (proposal.basis == Basis::Guess) markGuessed(proposal, file.guessed);
    const bool isCleared = proposal.basis == Basis::File && proposal.value.ends_with(":zeros");
    if (proposal.basis != Basis::Given && isBufferText(proposal.value) && !isCleared)
      file.guessed.contents.insert(proposal.name);
  }
}

}  // namespace warpdial::propose
