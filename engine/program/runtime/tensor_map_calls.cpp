// The driver's calls that make a tensor map. It is in Warpdial's own layout, which the tracer reads.
#include <cstring>

#include "engine/program/driver_tensor_map.h"
#include "engine/program/runtime/device.h"
#include "engine/program/runtime/driver.h"

namespace warpdial::runtime {
namespace {

void checkPlaceOfMap(const CUtensorMap* place) {
  if (!isHopperOrLater())
    refuse(cudaErrorNotSupported, fmt::format("tensor maps need sm_90, and the {} is sm_{}", welcome().profile.name,
                                              welcome().profile.architecture));
  require(place != nullptr, "the pointer to the map is null");
}

void checkDriverTensor(const DriverTensor& tensor) {
  require(tensor.extents != nullptr && tensor.strides != nullptr && tensor.elementStrides != nullptr,
          "its sizes, strides or element strides are null");
  require(tensor.fill <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA, "there is no such way to fill");
}

void storeMap(const TensorMap& map, CUtensorMap* place) {
  if (std::string why = whyIllegal(map); !why.empty()) refuse(cudaErrorInvalidValue, std::move(why));
  std::memcpy(place, encodeTensorMap(map).data(), TensorMap::kBytes);
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* elementStrides, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
  const warpdial::DriverTensor tensor{.type = type,
                                      .rank = rank,
                                      .address = address,
                                      .extents = extents,
                                      .strides = strides,
                                      .elementStrides = elementStrides,
                                      .interleave = interleave,
                                      .swizzle = swizzle,
                                      .promotion = promotion,
                                      .fill = fill};
  return driverCall([&] {
    checkPlaceOfMap(map);
    checkDriverTensor(tensor);
    storeMap(tiledMapOf(tensor, &given(box)), map);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                 const cuuint64_t* extents, const cuuint64_t* strides, const int* lowerCorner,
                                 const int* upperCorner, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* elementStrides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill) {
  const warpdial::DriverTensor tensor{.type = type,
                                      .rank = rank,
                                      .address = address,
                                      .extents = extents,
                                      .strides = strides,
                                      .elementStrides = elementStrides,
                                      .interleave = interleave,
                                      .swizzle = swizzle,
                                      .promotion = promotion,
                                      .fill = fill};
  return driverCall([&] {
    checkPlaceOfMap(map);
    checkDriverTensor(tensor);
    storeMap(im2colMapOf(tensor, {.lowerCorner = &given(lowerCorner),
                                  .upperCorner = &given(upperCorner),
                                  .channels = channels,
                                  .pixels = pixels}),
             map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  return driverCall([&] {
    checkPlaceOfMap(map);
    const auto bytes = std::as_bytes(std::span<const CUtensorMap, 1>(map, 1));
    require(warpdial::isMarkedTensorMap(bytes), "the map has not been encoded");
    warpdial::TensorMap changed = warpdial::decodeTensorMap(bytes);
    changed.address = addressOf(address);
    storeMap(changed, map);
  });
}
