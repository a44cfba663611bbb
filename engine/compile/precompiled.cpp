#include "engine/compile/precompiled.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

std::span<const Precompiled>& known() {
  static std::span<const Precompiled> kernels;
  return kernels;
}

}  // namespace

void usePrecompiled(std::span<const Precompiled> kernels) { known() = kernels; }

NvrtcOutput precompiledOutput(std::string_view key) {
  const auto found = std::ranges::find(known(), key, &Precompiled::key);
  if (found == known().end())
    fail(
        "these settings need NVRTC, NVIDIA's compiler library, which was not found. Run 'warpdial doctor', which can "
        "install it");
  return {.ptx = std::string(found->ptx), .cubin = std::string(found->cubin), .log = std::string(found->log)};
}

}  // namespace warpdial
