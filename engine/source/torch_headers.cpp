#include "engine/source/torch_headers.h"

#include "engine/base/resources.h"

namespace warpdial::source {
namespace {

/// The stand-ins include each other by these names, which are also their paths in messages.
constexpr std::string_view kOwnFolder = "warpdial/torch/";

struct StandIn {
  std::string_view starts;  ///< Of the names of PyTorch's headers.
  std::string_view file;
};

/// The first match counts. Global names come only with the headers that have them, as programs often define their own.
constexpr std::array<StandIn, 5> kStandIns{{
    {.starts = "ATen/cuda/Atomic. ATen/cuda/CUDAApplyUtils. ATen/native/cuda/KernelUtils. THC/THCAtomics.",
     .file = "atomics.cuh"},
    {.starts = "ATen/cuda/DeviceUtils. ATen/native/cuda/block_reduce.", .file = "warps.cuh"},
    {.starts = "THC/THCDeviceUtils.", .file = "thc.cuh"},
    {.starts = "ATen/cuda/detail/KernelUtils.", .file = "loops.cuh"},
    {.starts = "torch/ ATen/ c10/ THC/ TH/", .file = "torch.cuh"},
}};

std::optional<File> embedded(std::string_view name) {
  const std::string_view text = resource(std::string("resources/torch/").append(name));
  if (text.empty()) return std::nullopt;
  return File{.path = std::string(kOwnFolder).append(name), .text = text};
}

}  // namespace

std::optional<File> torchStandIn(std::string_view include) {
  if (include.starts_with(kOwnFolder)) return embedded(include.substr(kOwnFolder.size()));
  const auto begins = [&](std::string_view start) { return include.starts_with(start); };
  for (const StandIn& standIn : kStandIns) {
    if (std::ranges::any_of(split(standIn.starts, ' '), begins)) return embedded(standIn.file);
  }
  return std::nullopt;
}

bool isStandIn(const File& file) { return file.path.starts_with(kOwnFolder); }

}  // namespace warpdial::source
