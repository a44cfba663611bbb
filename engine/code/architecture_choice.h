// The one architecture that a program is compiled for, whatever its Makefile lists.
#pragma once

#include "engine/code/nvcc_arguments.h"

namespace warpdial {

struct Architecture {
  int number = 0;
  bool isSpecific = false;  ///< sm_90a in place of sm_90.

  /// "-arch=sm_90", for the kind "sm".
  std::string option(std::string_view kind) const;
  /// The same, for an object. With -arch=sm_90a, nvcc would compile for plain sm_90 too, where wgmma is an error.
  std::string objectOption(std::string_view kind) const;
};

/// The highest that is stated and that `gpu` can run, or else the GPU's own, but no lower than that nvcc goes.
Architecture chooseArchitecture(const NvccArguments& arguments, int gpu, std::string_view nvccVersion);

}  // namespace warpdial
