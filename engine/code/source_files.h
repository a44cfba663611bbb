// One source of a program with the user's own headers, and copies of them for what nvcc cannot be given as it is.
#pragma once

#include <filesystem>

#include "engine/code/nvcc_arguments.h"
#include "engine/experiment/program.h"

namespace warpdial {

class SourceFiles {
 public:
  /// `edited` has texts that stand in for files, by path. Fails if the source cannot be read, or is not text.
  SourceFiles(std::string path, const NvccArguments& arguments, const std::map<std::string, std::string>& edited);

  /// With the macros and flags of the arguments. Its headers and folders have whole paths.
  const Program& program() const { return program_; }

  /// A file is edited or in UTF-16, or its path has a character that nvcc would pass to a shell.
  bool needsCopies() const { return needsCopies_; }
  /// A file has what an editor or a browser put in, such as no-break spaces, which the copies lack.
  bool copiesDiffer() const { return copiesDiffer_; }

  struct Copies {
    std::string source{};
    std::vector<std::string> includeOptions{};  ///< In place of those that were given.
  };
  /// The copies give the files' own names to the compiler's messages and line tables.
  Copies writeCopies(const std::filesystem::path& folder) const;

 private:
  std::string load(const std::string& path);
  void loadHeaders();

  std::string path_;
  std::vector<std::string> givenFolders_;
  std::map<std::string, std::string> edited_;
  Program program_;
  bool needsCopies_ = false;
  bool copiesDiffer_ = false;
};

}  // namespace warpdial
