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

CUDA_ARRAY3D_DESCRIPTOR arrayShapeOf(const TextureLayout& layout) {
  using enum TextureLayout::Shape;
  CUDA_ARRAY3D_DESCRIPTOR shape{.Width = layout.extent[0],
                                .Height = layout.isOneRow ? 0 : layout.extent[1],
                                .Depth = layout.extent[2],
                                .Format = texelFormat(layout.type),
                                .NumChannels = layout.channels,
                                .Flags = CUDA_ARRAY3D_SURFACE_LDST};
  if (layout.shape == Plain && layout.extent[2] == 1) shape.Depth = 0;
  if (layout.shape == Layered || layout.shape == LayeredCube) shape.Flags |= CUDA_ARRAY3D_LAYERED;
  if (layout.shape == Cube || layout.shape == LayeredCube) shape.Flags |= CUDA_ARRAY3D_CUBEMAP;
  return shape;
}

}  // namespace

void DeviceTextures::CopiedArray::copy(bool toArray, CUstream stream) const {
  CUDA_MEMCPY3D copy;
  std::memset(&copy, 0, sizeof copy);
  copy.srcMemoryType = toArray ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY;
  copy.dstMemoryType = toArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
  // Each end reads only the fields of its own type.
  copy.srcDevice = copy.dstDevice = texels;
  copy.srcArray = copy.dstArray = array.get();
  copy.srcPitch = copy.dstPitch = layout.rowBytes;
  copy.srcHeight = copy.dstHeight = copy.Height = layout.extent[1];
  copy.WidthInBytes = size_t{layout.extent[0]} * layout.channels * elementBytes(layout.type);
  copy.Depth = layout.extent[2];
  WARPDIAL_CUDA(cuMemcpy3DAsync_v2, &copy, stream);
}

DeviceTextures::CopiedArray& DeviceTextures::arrayFor(size_t buffer, CUdeviceptr texels, const TextureLayout& layout,
                                                      CUstream stream) {
  const auto formOf = [](const TextureLayout& one) { return std::tie(one.shape, one.type, one.channels, one.extent); };
  for (CopiedArray& known : arrays_) {
    if (known.texels == texels && formOf(known.layout) == formOf(layout)) return known;
  }
  CopiedArray& added = arrays_.emplace_back(CopiedArray{.buffer = buffer, .texels = texels, .layout = layout});
  const CUDA_ARRAY3D_DESCRIPTOR shape = arrayShapeOf(layout);
  WARPDIAL_CUDA(cuArray3DCreate_v2, added.array.receive(), &shape);
  added.copy(/*toArray=*/true, stream);
  return added;
}

uint64_t DeviceTextures::add(const TextureValue& value, const Buffer& buffer, CUdeviceptr address, CUstream stream) {
  const TextureLayout layout = layoutOf(value, buffer);
  CUDA_RESOURCE_DESC resource{};
  if (layout.shape == TextureLayout::Shape::Linear) {
    uint64_t bytes = buffer.bytes();
    if (value.layout) bytes = uint64_t{layout.extent[0]} * layout.channels * elementBytes(layout.type);
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {.devPtr = address + layout.offset,
                           .format = texelFormat(layout.type),
                           .numChannels = layout.channels,
                           .sizeInBytes = bytes};
  } else {
    CopiedArray& copied = arrayFor(value.buffer, address + layout.offset, layout, stream);
    copied.isWritable |= layout.isSurface;
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = copied.array.get();
  }
  if (layout.isSurface) {
    WARPDIAL_CUDA(cuSurfObjectCreate, surfaces_.emplace_back().receive(), &resource);
    return surfaces_.back().get();
  }
  const CUDA_TEXTURE_DESC sampling = samplingOf(layout, value.linear);
  WARPDIAL_CUDA(cuTexObjectCreate, textures_.emplace_back().receive(), &resource, &sampling, nullptr);
  return textures_.back().get();
}

void DeviceTextures::copyToSurfaces(size_t buffer, CUstream stream) const {
  for (const CopiedArray& copied : arrays_) {
    if (copied.isWritable && copied.buffer == buffer) copied.copy(/*toArray=*/true, stream);
  }
}

void DeviceTextures::copyFromSurfaces(size_t buffer, CUstream stream) const {
  for (const CopiedArray& copied : arrays_) {
    if (copied.isWritable && copied.buffer == buffer) copied.copy(/*toArray=*/false, stream);
  }
}

bool DeviceTextures::hasSurfaceOf(size_t buffer) const {
  return std::ranges::any_of(arrays_,
                             [&](const CopiedArray& copied) { return copied.isWritable && copied.buffer == buffer; });
}

}  // namespace warpdial
