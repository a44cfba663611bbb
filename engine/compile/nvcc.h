// nvcc, whose build is the one that users ship: finding one that works, and running it.
#pragma once

#include <filesystem>
#include <stop_token>

#include "engine/base/error.h"
#include "engine/compile/nvrtc.h"

namespace warpdial {

/// The machine has no nvcc that can compile an empty kernel.
class NoNvcc : public Error {
 public:
  enum class Cause : uint8_t { NotFound, NoHostCompiler, Broken };

  NoNvcc(Cause cause, const std::string& message) : Error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

constexpr std::string_view kNoNvccFound = "no nvcc was found";
constexpr std::string_view kNoSavedPtx =
    "a saved experiment starts no nvcc, and this one holds no PTX of nvcc's for this source, these knobs and this GPU";

struct Nvcc {
  std::filesystem::path path;
  std::string version;   ///< "13.0"
  std::string identity;  ///< It changes with nvcc, its host compiler and the variables that they read.
};

/// The first that works: the one that WARPDIAL_NVCC names, or else one of findTools. Throws NoNvcc.
Nvcc findNvcc();

/// The ptxas of the release that wrote that PTX, where the machine has it; or else the first that knows the GPU.
std::optional<std::filesystem::path> findPtxasFor(std::string_view ptx, int architecture);

/// The program has been extracted. Throws a CompileError, or an Error if nvcc takes too long.
NvrtcOutput runNvcc(const Nvcc& nvcc, const Program& program, int architecture, const NvrtcRequest& request,
                    const std::stop_token& stop = {});

/// "13.0", from "Cuda compilation tools, release 13.0, V13.0.88" at the top of its PTX. Empty if that is not there.
std::string nvccVersionIn(std::string_view ptx);

/// "nvcc 13.0" for a log of runNvcc's. Absent for any other.
std::optional<std::string> nvccNamedIn(std::string_view log);

}  // namespace warpdial
