#include "engine/gpu/texture.h"

#include <cstring>

namespace warpdial {
namespace {

CUarray_format texelFormat(ElementType type) {
  switch (type) {
    case ElementType::U8: return CU_AD_FORMAT_UNSIGNED_INT8;
    case ElementType::U16: return CU_AD_FORMAT_UNSIGNED_INT16;
    case ElementType::U32: return CU_AD_FORMAT_UNSIGNED_INT32;
    case ElementType::I8: return CU_AD_FORMAT_SIGNED_INT8;
    case ElementType::I16: return CU_AD_FORMAT_SIGNED_INT16;
    case ElementType::I32: return CU_AD_FORMAT_SIGNED_INT32;
    case ElementType::F16: return CU_AD_FORMAT_HALF;
    default: return CU_AD_FORMAT_FLOAT;
  }
}

/// An argument's texture is a whole buffer: read by index, or as rows of floats with clamped edges.
TextureLayout layoutOf(const TextureValue& value, const Buffer& buffer) {
  if (value.layout) return *value.layout;
  if (value.width == 0) return {.type = buffer.rule.type};
  return {.shape = TextureLayout::Shape::Plain,
          .extent = {value.width, static_cast<uint32_t>(buffer.rule.count / value.width), 1},
          .rowBytes = value.width * sizeof(float)};
}

CUDA_TEXTURE_DESC samplingOf(const TextureLayout& layout, bool filters) {
  CUDA_TEXTURE_DESC sampling{};
  if (!layout.normalisedValues) sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  if (layout.shape == TextureLayout::Shape::Linear) return sampling;
  if (layout.normalisedCoordinates) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  sampling.filterMode = filters ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  // The edges are numbered as the driver numbers them.
  std::ranges::transform(layout.edges, sampling.addressMode,
                         [](TextureEdge edge) { return static_cast<CUaddress_mode>(edge); });
  std::ranges::copy(layout.border, sampling.borderColor);
  return sampling;
}

void copyToArray(CUarray array, CUdeviceptr texels, const TextureLayout& layout, CUstream stream) {
  CUDA_MEMCPY2D copy;
  std::memset(&copy, 0, sizeof copy);
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = texels;
  copy.srcPitch = layout.rowBytes;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.WidthInBytes = size_t{layout.extent[0]} * layout.channels * elementBytes(layout.type);
  copy.Height = layout.extent[1];
  WARPDIAL_CUDA(cuMemcpy2DAsync_v2, &copy, stream);
}

}  // namespace

DeviceTexture::DeviceTexture(const TextureValue& value, const Buffer& buffer, CUdeviceptr address, CUstream stream) {
  const TextureLayout layout = layoutOf(value, buffer);
  const CUarray_format format = texelFormat(layout.type);
  CUDA_RESOURCE_DESC resource{};
  if (layout.shape == TextureLayout::Shape::Linear) {
    uint64_t bytes = buffer.bytes();
    if (value.layout) bytes = uint64_t{layout.extent[0]} * layout.channels * elementBytes(layout.type);
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {
        .devPtr = address + layout.offset, .format = format, .numChannels = layout.channels, .sizeInBytes = bytes};
  } else {
    if (layout.shape != TextureLayout::Shape::Plain || layout.extent[2] != 1)
      fail("'{}' is a 3-D, layered or cubemap texture. Warpdial traces those, but cannot build them on a GPU",
           buffer.name);
    const CUDA_ARRAY_DESCRIPTOR shape{
        .Width = layout.extent[0], .Height = layout.extent[1], .Format = format, .NumChannels = layout.channels};
    WARPDIAL_CUDA(cuArrayCreate_v2, array_.receive(), &shape);
    copyToArray(array_.get(), address + layout.offset, layout, stream);
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array_.get();
  }
  const CUDA_TEXTURE_DESC sampling = samplingOf(layout, value.linear);
  WARPDIAL_CUDA(cuTexObjectCreate, texture_.receive(), &resource, &sampling, nullptr);
}

}  // namespace warpdial
