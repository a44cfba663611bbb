// The parts of a manifest that its top and its rungs have in common, and the files that they name.
#pragma once

#include "engine/experiment/json.h"
#include "engine/experiment/manifest.h"

namespace warpdial {

Extents readExtents(const Field& field);
std::vector<Requirement> readRequirements(const Field& owner, std::string_view key);

class KernelFolder {
 public:
  /// Errors begin with `manifestName`.
  KernelFolder(const KernelFiles& files, std::string_view manifestName) : files_(&files), manifestName_(manifestName) {}

  const std::string& file(const std::string& name) const;
  SourceFile readSource(const std::string& name) const;

  /// A header belongs to a source if any of its text names it.
  void addHeaders(std::string_view text, std::map<std::string, std::string>& headers) const;

  /// Adds the `arguments` of `owner`. Each replaces one of the same name.
  void readArguments(const Field& owner, std::vector<ArgumentSpec>& arguments) const;

 private:
  const KernelFiles* files_;
  std::string_view manifestName_;
};

}  // namespace warpdial
