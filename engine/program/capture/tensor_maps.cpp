#include "engine/program/capture/tensor_maps.h"

#include <cstring>
#include <mutex>
#include <unordered_set>

#include "engine/program/driver_tensor_map.h"

namespace warpdial::injection {
namespace {

using MapWords = std::array<uint64_t, TensorMap::kBytes / sizeof(uint64_t)>;

/// A program may make new maps for every launch, so only the latest are kept: this many at least, and twice at most.
constexpr size_t kMapsInGeneration = 32'768;

struct Generation {
  std::map<MapWords, TensorMap> maps;
  std::unordered_set<uint64_t> firstWords;  ///< These rule out nearly all data quickly.
};

struct KnownMaps {
  std::mutex mutex;
  std::array<Generation, 2> generations;  ///< The newer first.
};

KnownMaps& knownMaps() {
  static auto* const all = new KnownMaps;
  return *all;
}

/// CUTLASS and Triton clear one bit in the maps that the driver gives them, which changes nothing that is copied.
MapWords keyOfMap(const void* bytes) {
  MapWords words{};
  std::memcpy(words.data(), bytes, sizeof words);
  words[1] &= ~(uint64_t{1} << 21);
  return words;
}

/// The lock must be held.
std::optional<TensorMap> findMap(const void* bytes) {
  uint64_t first = 0;
  std::memcpy(&first, bytes, sizeof first);
  for (const Generation& generation : knownMaps().generations) {
    if (!generation.firstWords.contains(first)) continue;
    if (const auto found = generation.maps.find(keyOfMap(bytes)); found != generation.maps.end()) return found->second;
  }
  return std::nullopt;
}

/// A map of a later GPU's, such as one of 4-bit elements, stays as the driver made it.
void rememberMap(const CUtensorMap* made, const TensorMap& map) {
  if (!whyIllegal(map).empty()) return;
  const std::scoped_lock lock(knownMaps().mutex);
  auto& [newer, older] = knownMaps().generations;
  if (newer.maps.size() == kMapsInGeneration) older = std::exchange(newer, {});
  const MapWords key = keyOfMap(made);
  newer.maps[key] = map;
  newer.firstWords.insert(key[0]);
}

template <typename Parameters>
DriverTensor tensorIn(const Parameters& given) {
  return {.type = given.tensorDataType,
          .rank = given.tensorRank,
          .address = given.globalAddress,
          .extents = given.globalDim,
          .strides = given.globalStrides,
          .elementStrides = given.elementStrides,
          .interleave = given.interleave,
          .swizzle = given.swizzle,
          .promotion = given.l2Promotion,
          .fill = given.oobFill};
}

bool hasEndedWell(const CUpti_CallbackData& data) {
  return data.callbackSite == CUPTI_API_EXIT && *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
}

void followNewAddress(const CUpti_CallbackData& data) {
  thread_local std::optional<TensorMap> before;
  const auto& given = *static_cast<const cuTensorMapReplaceAddress_params*>(data.functionParams);
  if (data.callbackSite == CUPTI_API_ENTER && given.tensorMap != nullptr) {
    const std::scoped_lock lock(knownMaps().mutex);
    before = findMap(given.tensorMap);
  } else if (hasEndedWell(data) && before) {
    before->address = reinterpret_cast<uint64_t>(given.globalAddress);
    rememberMap(given.tensorMap, *before);
  }
}

}  // namespace

void followTensorMaps(CUpti_CallbackId call, const CUpti_CallbackData& data) {
  if (call == CUPTI_DRIVER_TRACE_CBID_cuTensorMapReplaceAddress) {
    followNewAddress(data);
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuTensorMapEncodeTiled && hasEndedWell(data)) {
    const auto& given = *static_cast<const cuTensorMapEncodeTiled_params*>(data.functionParams);
    rememberMap(given.tensorMap, tiledMapOf(tensorIn(given), given.boxDim));
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuTensorMapEncodeIm2col && hasEndedWell(data)) {
    const auto& given = *static_cast<const cuTensorMapEncodeIm2col_params*>(data.functionParams);
    const DriverPixels pixels{.lowerCorner = given.pixelBoxLowerCorner,
                              .upperCorner = given.pixelBoxUpperCorner,
                              .channels = given.channelsPerPixel,
                              .pixels = given.pixelsPerColumn};
    rememberMap(given.tensorMap, im2colMapOf(tensorIn(given), pixels));
  }
}

void translateTensorMaps(std::string& bytes, size_t step) {
  const std::scoped_lock lock(knownMaps().mutex);
  if (knownMaps().generations[0].maps.empty()) return;
  for (size_t at = 0; at + TensorMap::kBytes <= bytes.size(); at += step) {
    if (const auto map = findMap(&bytes[at])) std::memcpy(&bytes[at], encodeTensorMap(*map).data(), TensorMap::kBytes);
  }
}

}  // namespace warpdial::injection
