// One way to launch a file's kernel: what the user gave, then what the file shows, then guesses.
#pragma once

#include "engine/propose/guesses.h"
#include "engine/propose/refusals.h"
#include "engine/source/launches.h"

namespace warpdial::propose {

/// A kernel with its template arguments, and one of the places that launch it.
struct Instance {
  const source::Declaration* declaration = nullptr;  ///< Null where the source could not be read, as for PTX.
  std::vector<std::string> templateArguments{};
  Proposal::Basis basis = Proposal::Basis::Given;
  std::set<std::string> guessedArguments{};  ///< The names of the template's parameters that were guessed.
  std::optional<source::LaunchSite> site{};
  bool suitsLaunch = true;  ///< The file's numbers are meant for these template arguments.

  std::shared_ptr<const source::Unit> host{};  ///< The other file that `site` is in, if it is not in the kernel's own.

  bool isLeftToHost = false;  ///< It is whichever instance of the template nvcc makes for the host's launch.
  /// Of all the file's launches of this instance. They are known once it is compiled.
  std::vector<Refusal> refusals{};

  std::string name(const std::string& requested) const;
  /// That of this part of `site`, or null.
  const Refusal* ownRefusal(Proposal::Part part) const;
};

/// What may be tried another way.
struct Choices {
  bool readsFile = true;
  bool trustsSizes = true;  ///< The file's allocations are the buffers' true sizes.
  bool shrinks = false;     ///< The file's large numbers become `size`.
  std::optional<Extents> block{};
  int64_t size = 0;
  bool sizesAll = false;  ///< Every guessed integer is `size`, whatever its name.
  Fill integers = Fill::Random;
  bool setsSymbols = false;
  uint64_t smallNumbers = 0;  ///< A bit for each guessed number that is `small` instead.
  int64_t small = 0;
  bool readsGrid = true;
  bool keepsBlock = false;  ///< The block is the file's, whatever the other choices say.
};

struct Draft {
  Manifest manifest;

  bool guessesShape = false;  ///< The block, the grid or a number.
  bool guessesBlock = false;
  bool guessesIntegers = false;  ///< The contents of a buffer of integers.
  size_t guessedNumbers = 0;
  bool replacesBlock = false;  ///< The block is the nearest to the file's that CUDA allows.
};

Draft draft(const FileRequest& request, const source::Unit& unit, const Instance& instance,
            const CompiledKernel& kernel, const Choices& choices);

/// Whether the user gave any argument that is a number, and so may have changed the file's launch.
bool givesNumbers(const FileRequest& request);

/// The numbers of the source that the kernel depends on, each with one meaning.
std::vector<source::Constant> kernelConstants(const source::Unit& unit, const Instance& instance);

}  // namespace warpdial::propose
