// Reads the arguments of the driver's calls that make a tensor map, for the stand-in runtime and the capture library.
#pragma once

#include <algorithm>

#include "engine/experiment/tensor_map.h"

namespace warpdial {

/// What the tiled and the im2col call share. Each enum is the driver's, and may be out of range.
struct DriverTensor {
  unsigned type = 0;
  unsigned rank = 0;
  const void* address = nullptr;
  const uint64_t* extents = nullptr;
  const uint64_t* strides = nullptr;
  const uint32_t* elementStrides = nullptr;
  unsigned interleave = 0;
  unsigned swizzle = 0;
  unsigned promotion = 0;
  unsigned fill = 0;
};

/// It has no box yet. An enum that is out of range gives a value that whyIllegal names.
inline TensorMap tensorMapOf(const DriverTensor& tensor) {
  constexpr unsigned kIllegal = 255;
  // The driver counts sizes as 0 for none, 1 for the least, 2 for twice that, and so on.
  const auto bytesOf = [](unsigned choice, unsigned least) {
    if (choice > 3) return kIllegal;
    return choice == 0 ? 0 : least << (choice - 1);
  };
  TensorMap map{.address = reinterpret_cast<uint64_t>(tensor.address),
                .type = static_cast<TensorMap::Type>(std::min(tensor.type, kIllegal)),
                .rank = tensor.rank,
                .interleaveBytes = bytesOf(tensor.interleave, 16),
                .swizzle = static_cast<TileSwizzle>(bytesOf(tensor.swizzle, 32)),
                .promotionBytes = bytesOf(tensor.promotion, 64),
                .fillsWithNan = tensor.fill != 0};
  if (map.rank == 0 || map.rank > TensorMap::kMaxRank) return map;
  std::copy_n(tensor.extents, map.rank, map.extents.begin());
  std::copy_n(tensor.strides, map.rank - 1, map.strides.begin());
  std::copy_n(tensor.elementStrides, map.rank, map.elementStrides.begin());
  return map;
}

inline TensorMap tiledMapOf(const DriverTensor& tensor, const uint32_t* box) {
  TensorMap map = tensorMapOf(tensor);
  if (map.rank <= TensorMap::kMaxRank) std::copy_n(box, map.rank, map.box.begin());
  return map;
}

struct DriverPixels {
  const int* lowerCorner = nullptr;
  const int* upperCorner = nullptr;
  uint32_t channels = 0;
  uint32_t pixels = 0;
};

inline TensorMap im2colMapOf(const DriverTensor& tensor, const DriverPixels& pixels) {
  TensorMap map = tensorMapOf(tensor);
  map.isIm2col = true;
  map.box[0] = pixels.channels;
  map.box[1] = pixels.pixels;
  if (map.rank < 3 || map.rank > TensorMap::kMaxRank) return map;
  std::copy_n(pixels.lowerCorner, map.rank - 2, map.lowerCorner.begin());
  std::copy_n(pixels.upperCorner, map.rank - 2, map.upperCorner.begin());
  return map;
}

}  // namespace warpdial
