// The PTX of an executable or a library that Warpdial did not build, as NVIDIA's cuobjdump hands it out.
#pragma once

#include "engine/code/carried_code.h"
#include "engine/platform/process.h"
#include "engine/ptx/outline.h"

namespace warpdial {

class ForeignPtx {
 public:
  struct Extracted {
    ptx::Outline outline{};
    std::string compiler{};  ///< "nvcc 13.0"
  };

  /// Takes out all that a GPU of that architecture could run. Fails where there is no cuobjdump.
  ForeignPtx(const std::filesystem::path& object, int architecture);

  /// The modules that define a kernel or a variable, of those for the highest architecture that has any.
  std::vector<const Extracted*> modulesWith(const std::string& name);

 private:
  struct File {
    std::filesystem::path path{};
    int architecture = 0;
  };

  ScratchFolder folder_;
  std::multimap<std::string, File> byName_;
  std::map<std::filesystem::path, Extracted> read_;
};

/// The file that the PTX names for a kernel, if it is the user's own and has not been written since `object` was.
/// The macros of the build are not known.
CarriedCode sourceOnDisk(const std::string& path, const std::filesystem::path& object);

}  // namespace warpdial
