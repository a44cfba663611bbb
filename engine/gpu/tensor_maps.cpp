#include "engine/gpu/tensor_maps.h"

#include <bit>
#include <cstring>

#include "engine/experiment/tensor_map_argument.h"
#include "engine/gpu/driver.h"

namespace warpdial {
namespace {

/// The driver numbers each of a map's sizes from 1 for the smallest, doubling, with 0 for none.
template <typename Enum>
Enum driverSize(unsigned bytes, unsigned smallest) {
  return static_cast<Enum>(std::bit_width(bytes / smallest));
}

CUtensorMap mapOfDriver(const TensorMap& map) {
  if (isMissingTensorMap(map)) fail("the kernel needs a tensor map. {}", howToGiveTensorMap("NAME"));
  if (const std::string why = whyIllegal(map); !why.empty())
    fail("CUDA would refuse a tensor map of this launch: {}", why);
  const auto type = static_cast<CUtensorMapDataType>(map.type);
  void* address = std::bit_cast<void*>(map.address);
  const auto interleave = driverSize<CUtensorMapInterleave>(map.interleaveBytes, 16);
  const auto swizzle = driverSize<CUtensorMapSwizzle>(static_cast<unsigned>(map.swizzle), 32);
  const auto promotion = driverSize<CUtensorMapL2promotion>(map.promotionBytes, 64);
  const auto fill = static_cast<CUtensorMapFloatOOBfill>(map.fillsWithNan);
  CUtensorMap made{};
  if (map.isIm2col) {
    WARPDIAL_CUDA(cuTensorMapEncodeIm2col, &made, type, map.rank, address, map.extents.data(), map.strides.data(),
                  map.lowerCorner.data(), map.upperCorner.data(), map.box[0], map.box[1], map.elementStrides.data(),
                  interleave, swizzle, promotion, fill);
  } else {
    WARPDIAL_CUDA(cuTensorMapEncodeTiled, &made, type, map.rank, address, map.extents.data(), map.strides.data(),
                  map.box.data(), map.elementStrides.data(), interleave, swizzle, promotion, fill);
  }
  return made;
}

}  // namespace

void remakeTensorMaps(std::span<std::byte> bytes) {
  for (const size_t at : findTensorMaps(bytes)) {
    const auto place = bytes.subspan(at).first<TensorMap::kBytes>();
    const CUtensorMap made = mapOfDriver(decodeTensorMap(place));
    std::memcpy(place.data(), &made, place.size());
  }
}

}  // namespace warpdial
