// NumPy's file format for one array.
#pragma once

#include <filesystem>

#include "engine/experiment/experiment.h"

namespace warpdial {

constexpr uint64_t kMaxArrayBytes = uint64_t{1} << 30;

struct NpyArray {
  ElementType type = ElementType::F32;
  std::string bytes;           ///< Little-endian, with the last index varying fastest, however the file had them.
  bool holdsBooleans = false;  ///< They are read as i8: numbers, where u8 would be taken for plain bytes.

  uint64_t count() const { return bytes.size() / elementBytes(type); }
};

/// Whether a path or an argument names one of NumPy's files, in either case. A .npz counts, so that it is refused by
/// name.
bool namesArrayFile(std::string_view text);

NpyArray parseNpy(std::string_view contents, std::string_view fileName);
NpyArray readNpy(const std::filesystem::path& path);

/// The contents of a .npy file. NumPy has no bf16, so a bf16 array is widened to f32.
std::string formatNpy(const NpyArray& array);

}  // namespace warpdial
