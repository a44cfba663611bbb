// NumPy's file format for one array.
#pragma once

#include <filesystem>

#include "engine/experiment/experiment.h"

namespace warpdial {

constexpr uint64_t kMaxArrayBytes = uint64_t{1} << 30;

struct NpyArray {
  ElementType type = ElementType::F32;
  std::string bytes;  ///< Little-endian, with the last index varying fastest, however the file had them.

  uint64_t count() const { return bytes.size() / elementBytes(type); }
};

NpyArray parseNpy(std::string_view contents, std::string_view fileName);
NpyArray readNpy(const std::filesystem::path& path);

/// The contents of a .npy file. NumPy has no bf16, so a bf16 array is widened to f32.
std::string formatNpy(const NpyArray& array);

}  // namespace warpdial
