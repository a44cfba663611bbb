#include "engine/program/capture/gpu_memory.h"

#include <cstring>

#include "engine/program/capture/activity.h"

namespace warpdial::injection {
namespace {

template <typename Value>
Value attributeOf(uint64_t address, CUpointer_attribute attribute) {
  Value value{};
  api().cuPointerGetAttribute(&value, attribute, address);
  return value;
}

Allocation rangeAt(uint64_t address) {
  CUdeviceptr start = 0;
  size_t bytes = 0;
  if (api().cuMemGetAddressRange_v2(&start, &bytes, address) != CUDA_SUCCESS) return {};
  return {.address = start, .bytes = bytes};
}

bool setFormat(TextureLayout& layout, CUarray_format format, unsigned channels) {
  layout.channels = static_cast<uint8_t>(channels);
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: layout.type = ElementType::U8; return true;
    case CU_AD_FORMAT_UNSIGNED_INT16: layout.type = ElementType::U16; return true;
    case CU_AD_FORMAT_UNSIGNED_INT32: layout.type = ElementType::U32; return true;
    case CU_AD_FORMAT_SIGNED_INT8: layout.type = ElementType::I8; return true;
    case CU_AD_FORMAT_SIGNED_INT16: layout.type = ElementType::I16; return true;
    case CU_AD_FORMAT_SIGNED_INT32: layout.type = ElementType::I32; return true;
    case CU_AD_FORMAT_HALF: layout.type = ElementType::F16; return true;
    case CU_AD_FORMAT_FLOAT: layout.type = ElementType::F32; return true;
    default: return false;
  }
}

uint64_t texelBytesOf(const TextureLayout& layout) { return uint64_t{elementBytes(layout.type)} * layout.channels; }

TextureLayout::Shape shapeOfArray(unsigned flags) {
  const bool isLayered = (flags & CUDA_ARRAY3D_LAYERED) != 0;
  if ((flags & CUDA_ARRAY3D_CUBEMAP) != 0)
    return isLayered ? TextureLayout::Shape::LayeredCube : TextureLayout::Shape::Cube;
  return isLayered ? TextureLayout::Shape::Layered : TextureLayout::Shape::Plain;
}

protocol::Extent texelExtent(size_t width, size_t height, size_t depth) {
  const auto side = [](size_t length) { return static_cast<uint32_t>(std::max<size_t>(length, 1)); };
  return {side(width), side(height), side(depth)};
}

void setSampling(Texture& texture, const CUDA_TEXTURE_DESC& sampling) {
  TextureLayout& layout = texture.layout;
  texture.linear = sampling.filterMode == CU_TR_FILTER_MODE_LINEAR;
  layout.normalisedCoordinates = (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  layout.normalisedValues = (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0 && layout.type < ElementType::F16 &&
                            elementBytes(layout.type) <= 2;
  // TextureEdge is in the order of CUaddress_mode.
  for (size_t i = 0; i < layout.edges.size(); ++i) layout.edges[i] = static_cast<TextureEdge>(sampling.addressMode[i]);
  std::memcpy(layout.border.data(), sampling.borderColor, sizeof layout.border);
}

}  // namespace

Allocation allocationAt(uint64_t address) {
  Allocation found = rangeAt(address);
  if (found.bytes == 0) return found;
  found.isPinned = attributeOf<unsigned>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_HOST;
  // A program may reserve a range and map pages into it, as PyTorch's expandable segments do. An array may span them.
  const auto reserved = attributeOf<uint64_t>(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
  const auto reservedBytes = attributeOf<uint64_t>(address, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
  found.isMapped = reservedBytes > found.bytes;
  if (!found.isMapped) return found;
  while (found.address > reserved) {
    const Allocation before = rangeAt(found.address - 1);
    if (before.bytes == 0) break;
    found.bytes += std::exchange(found.address, before.address) - before.address;
  }
  while (found.end() < reserved + reservedBytes) {
    const Allocation after = rangeAt(found.end());
    if (after.bytes == 0) break;
    found.bytes = after.end() - found.address;
  }
  return found;
}

MemoryReader::MemoryReader() {
  if (api().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS) ignoreStream(stream_);
}

MemoryReader::~MemoryReader() {
  if (stream_ != nullptr) api().cuStreamDestroy_v2(stream_);
}

std::string MemoryReader::read(uint64_t address, uint64_t bytes) const {
  std::string data(bytes, '\0');
  if (api().cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(data.data()), address, bytes, stream_) != CUDA_SUCCESS ||
      api().cuStreamSynchronize(stream_) != CUDA_SUCCESS)
    return {};
  return data;
}

bool MemoryReader::readArray(CUarray array, uint64_t mostBytes, Texture& texture) const {
  TextureLayout& layout = texture.layout;
  CUDA_ARRAY3D_DESCRIPTOR shape;
  if (api().cuArray3DGetDescriptor_v2(&shape, array) != CUDA_SUCCESS ||
      !setFormat(layout, shape.Format, shape.NumChannels))
    return false;
  layout.shape = shapeOfArray(shape.Flags);
  layout.isOneRow = shape.Height == 0;
  layout.extent = texelExtent(shape.Width, shape.Height, shape.Depth);
  layout.rowBytes = layout.extent[0] * texelBytesOf(layout);
  const uint64_t bytes = layout.rowBytes * layout.extent[1] * layout.extent[2];
  if (bytes > mostBytes) return false;
  texture.texels.resize(bytes);
  CUDA_MEMCPY3D copy;
  std::memset(&copy, 0, sizeof copy);
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = array;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = texture.texels.data();
  copy.dstPitch = copy.WidthInBytes = layout.rowBytes;
  copy.dstHeight = copy.Height = layout.extent[1];
  copy.Depth = layout.extent[2];
  return api().cuMemcpy3DAsync_v2(&copy, stream_) == CUDA_SUCCESS && api().cuStreamSynchronize(stream_) == CUDA_SUCCESS;
}

std::optional<Texture> MemoryReader::readTexture(uint64_t handle, uint64_t mostBytes) const {
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling;
  if (api().cuTexObjectGetResourceDesc(&resource, handle) != CUDA_SUCCESS ||
      api().cuTexObjectGetTextureDesc(&sampling, handle) != CUDA_SUCCESS)
    return std::nullopt;
  Texture texture;
  TextureLayout& layout = texture.layout;
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& line = resource.res.linear;
    if (!setFormat(layout, line.format, line.numChannels)) return std::nullopt;
    texture.address = line.devPtr;
    layout.extent = texelExtent(line.sizeInBytes / texelBytesOf(layout), 1, 1);
    layout.rowBytes = layout.extent[0] * texelBytesOf(layout);
  } else if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& rows = resource.res.pitch2D;
    if (!setFormat(layout, rows.format, rows.numChannels)) return std::nullopt;
    texture.address = rows.devPtr;
    layout.shape = TextureLayout::Shape::Plain;
    layout.extent = texelExtent(rows.width, rows.height, 1);
    layout.rowBytes = rows.pitchInBytes;
  } else if (resource.resType != CU_RESOURCE_TYPE_ARRAY || !readArray(resource.res.array.hArray, mostBytes, texture)) {
    return std::nullopt;
  }
  setSampling(texture, sampling);
  return texture;
}

std::optional<Texture> MemoryReader::readSurface(uint64_t handle, uint64_t mostBytes) const {
  CUDA_RESOURCE_DESC resource;
  Texture surface{.layout = {.isSurface = true}};
  if (api().cuSurfObjectGetResourceDesc(&resource, handle) != CUDA_SUCCESS ||
      resource.resType != CU_RESOURCE_TYPE_ARRAY || !readArray(resource.res.array.hArray, mostBytes, surface))
    return std::nullopt;
  return surface;
}

}  // namespace warpdial::injection
