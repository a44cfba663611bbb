// A kernel as a ladder: several whole sources, from the plain way to the tuned one, of which the settings choose one.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/experiment/arguments.h"

namespace warpdial {

using Extents = std::array<std::string, 3>;

/// A condition on the settings, and what to say where it is not met.
struct Requirement {
  std::string expression;
  std::string message;
};

struct SourceFile {
  std::string name{};
  std::string text{};
  std::map<std::string, std::string> headers{};  ///< Their texts, by path.
};

/// One of a rung's launches. It takes the sliders' block and grid, and the rung's shared memory, where it has none.
struct LaunchSpec {
  std::string kernel{};
  std::optional<Extents> block{};
  std::optional<Extents> grid{};
  std::optional<std::string> sharedBytes{};
  std::string when = "1";
  std::map<std::string, std::string> passes{};  ///< For a parameter: the argument that it gets in place of its own.
};

struct Rung {
  std::string title{};
  std::string when = "1";  ///< The first rung where this is not 0 is taken.
  bool isTuned = false;    ///< It is written for speed, and need not fit on a slide.
  bool mayFault = false;   ///< A fault is its lesson, so it is traced before a GPU runs it, and run at no other size.
  SourceFile source{};
  std::string kernel{};

  /// It runs in place of `source` where the launch is not one that the rung is written for.
  std::optional<SourceFile> general{};
  unsigned dimensions = 1;  ///< Of the block and the grid that `source` numbers its threads in.
  std::vector<Requirement> needs{};
  int leastArchitecture = 0;    ///< As 80 for sm_80. An older GPU lacks the rung.
  bool isArchSpecific = false;  ///< So does a newer one: the code is for sm_90a, say.

  // The manifest's own, where the rung does not replace them.
  std::optional<Dim3> block{};  ///< The sliders follow it, until they are moved.
  Extents fittedGrid{};
  std::string sharedBytes{};
  std::vector<ArgumentSpec> arguments{};

  std::vector<LaunchSpec> launches{};  ///< Empty for one plain launch.
  std::string shown = "0";             ///< An expression: the index of the launch that the pictures are of.
};

/// The first rung whose condition holds. Fails where none does.
size_t chooseRung(std::span<const Rung> ladder, Scope& scope);

/// For a rung with several launches. Fails where the one to show does not run.
const LaunchSpec& shownLaunchOf(const Rung& rung, Scope& scope);

/// Why the rung's own source cannot serve this launch, as in "the grid is too small for the data". Empty where it can.
/// `scope` has the launch's block and grid.
std::string whyGeneral(const Rung& rung, const Launch& launch, Scope& scope);

/// Where the 32 stands in `constexpr int NAME = 32;`, within `source`. Empty where there is no such declaration.
std::string_view literalOfConstant(std::string_view source, std::string_view name);

}  // namespace warpdial
