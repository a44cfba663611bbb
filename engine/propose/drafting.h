// A draft while it is being made: what it is made from, and what its parts tell each other.
#pragma once

#include "engine/propose/draft.h"

namespace warpdial::propose {

struct Drafting : Draft {
  Drafting(const FileRequest& ownRequest, const source::Unit& ownUnit, const Instance& ownInstance,
           const CompiledKernel& ownKernel, const Choices& ownChoices);

  /// What the user gave for this name, or null.
  const ArgumentSpec* given(const std::string& name) const;
  bool isParameter(std::string_view name) const;
  void propose(Proposal::Part part, std::string name, std::string value, Proposal::Basis basis);
  /// Whether a number is the file's or a guess. A guess sets `guessesShape`.
  Proposal::Basis basisOf(const source::MaybeFormula& formula);

  const FileRequest& request;
  const source::Unit& unit;
  const Instance& instance;
  const CompiledKernel& kernel;
  const Choices& choices;
  IndexUse use;
  source::LaunchSite site;  ///< As much of the instance's as the choices read.
  const source::Unit& host;
  source::HostReader reader;

  OpenedFile file;
  std::vector<Knob> hostKnobs;          ///< The host's constants, which become knobs if the launch uses them.
  std::set<std::string> shrunk;         ///< Those of them that are smaller than in the file.
  std::set<std::string> cleared;        ///< The buffers that hold zeros because the host clears them.
  std::vector<std::string> sizes;       ///< The parameters whose names look like sizes.
  std::vector<std::string> overridden;  ///< Those of them to which the user gave another value than the file does.
};

/// What the host has for a parameter or a variable, or for one member of it.
struct Passed {
  source::Tokens value{};
  source::Tokens object{};
  std::string member{};
};

/// Empty where the list is shorter.
source::Tokens itemAt(const std::vector<source::Tokens>& items, size_t index);

// The steps, in their order: each may use the names that those before it have bound in the reader.
void addConstants(Drafting& draft);
void addTemplateArguments(Drafting& draft);
void addNumber(Drafting& draft, const Parameter& leaf, const Passed& passed);
void addBlock(Drafting& draft);
/// Returns the cluster that the kernel will run in, whoever decides it.
Extents addCluster(Drafting& draft);
void addGrid(Drafting& draft, const Extents& cluster);
void addSharedBytes(Drafting& draft);
void addOtherRefusals(Drafting& draft);
void addBuffer(Drafting& draft, const Parameter& leaf, source::Tokens passed);
void addUsedHostKnobs(Drafting& draft);

/// "n / 32, 8": without the sides of 1 at the end.
std::string spellExtents(const Extents& extents);

}  // namespace warpdial::propose
