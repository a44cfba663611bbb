#include "engine/program/runtime/arrays.h"

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/capture.h"
#include "engine/program/runtime/copy_checks.h"
#include "engine/program/runtime/device.h"

namespace warpdial::runtime {
namespace {

std::optional<ElementType> channelType(cudaChannelFormatKind kind, int bits) {
  using enum ElementType;
  const bool isSigned = kind == cudaChannelFormatKindSigned;
  if (isSigned || kind == cudaChannelFormatKindUnsigned) {
    if (bits == 8) return isSigned ? I8 : U8;
    if (bits == 16) return isSigned ? I16 : U16;
    if (bits == 32) return isSigned ? I32 : U32;
  } else if (kind == cudaChannelFormatKindFloat) {
    if (bits == 16) return F16;
    if (bits == 32) return F32;
  } else if (kind != cudaChannelFormatKindNone) {
    lack("a packed or compressed format of texels");
  }
  return std::nullopt;
}

void checkExtent(const cudaExtent& extent, unsigned flags) {
  constexpr unsigned kKnown = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | cudaArrayTextureGather;
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) lack("an array that is sparse, or mapped later");
  require((flags & ~kKnown) == 0, "a flag is not one of an array's");
  const bool isLayered = (flags & cudaArrayLayered) != 0;
  require(extent.width != 0, "the width is 0");
  require(isLayered ? extent.depth != 0 : extent.height != 0 || extent.depth == 0,
          "a layered array needs a depth, and a 3-D one a height");
  if ((flags & cudaArrayCubemap) != 0) {
    require(extent.width == extent.height && (isLayered ? extent.depth % 6 == 0 : extent.depth == 6),
            "a cubemap has six square faces");
  }
  std::array most{cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight, cudaDevAttrMaxTexture3DDepth};
  if (extent.depth != 0) most = {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, most[2]};
  if (isLayered) most = {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight, most[2]};
  const std::array sizes{extent.width, extent.height, extent.depth};
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    require(std::cmp_less_equal(sizes[axis], attributeOf(most[axis])), "the array is larger than a texture can be");
}

cudaArray_t createArray(const cudaChannelFormatDesc& description, cudaExtent extent, unsigned flags) {
  refuseInCapture();
  Array array{.description = description, .extent = extent, .flags = flags};
  const uint64_t bytes = spanOf(array.whole());
  checkExtent(extent, flags);
  array.address = addressOf(allocate(bytes, protocol::MemoryKind::Device));
  return handles<Array>().add(std::make_shared<Array>(array));
}

[[noreturn]] void refuseOutside(const protocol::Box& whole) {
  report("bad-copy", fmt::format("{} goes past the edge of an array that is {} bytes wide, {} high and {} deep.",
                                 currentCall(), whole.rowBytes, whole.rows, whole.slices));
  throw Failure{};
}

bool fitsIn(uint64_t size, uint64_t start, uint64_t count) { return start <= size && count <= size - start; }

}  // namespace

TexelFormat texelFormatOf(const cudaChannelFormatDesc& description) {
  const std::array bits{description.x, description.y, description.z, description.w};
  const auto channels = std::ranges::find(bits, 0) - bits.begin();
  const auto type = channelType(description.f, description.x);
  const bool isEven =
      std::ranges::count(bits, description.x) == channels && std::ranges::count(bits, 0) == 4 - channels;
  if (!type || !isEven || channels == 3)
    refuse(cudaErrorInvalidChannelDescriptor, "a texel has 1, 2 or 4 channels, all of 8, 16 or 32 bits");
  return {.type = *type, .channels = static_cast<uint8_t>(channels)};
}

protocol::Box Array::whole() const {
  const uint64_t rowBytes = extent.width * texelBytes();
  const uint64_t rows = std::max<uint64_t>(extent.height, 1);
  return {.address = address,
          .rowBytes = rowBytes,
          .rows = rows,
          .rowPitch = rowBytes,
          .slices = std::max<uint64_t>(extent.depth, 1),
          .slicePitch = rowBytes * rows};
}

protocol::Box Array::box(cudaPos at, cudaExtent size) const {
  protocol::Box part = whole();
  if (!fitsIn(part.rowBytes, at.x, size.width) || !fitsIn(part.rows, at.y, size.height) ||
      !fitsIn(part.slices, at.z, size.depth))
    refuseOutside(part);
  part.address += at.z * part.slicePitch + at.y * part.rowPitch + at.x;
  part.rowBytes = size.width;
  part.rows = size.height;
  part.slices = size.depth;
  return part;
}

protocol::Box Array::stretch(size_t x, size_t y, size_t bytes) const {
  const protocol::Box all = whole();
  const uint64_t offset = y * all.rowPitch + x;
  if (!fitsIn(all.slicePitch, offset, bytes)) refuseOutside(all);
  return {.address = address + offset, .rowBytes = bytes};
}

}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {.x = x, .y = y, .z = z, .w = w, .f = kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* description, size_t width, size_t height,
                            unsigned flags) {
  return call(
      [&] { given(array) = createArray(given(description), {.width = width, .height = height, .depth = 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* description, cudaExtent extent,
                              unsigned flags) {
  return call([&] { given(array) = createArray(given(description), extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&] {
    if (array == nullptr) return;
    release(pointerTo(arrayOf(array).address), false);
    handles<Array>().remove(array);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* description, cudaArray_const_t array) {
  return call([&] { given(description) = arrayOf(array).description; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* description, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  return call([&] {
    const Array& array = arrayOf(handle);
    setIfGiven(description, array.description);
    setIfGiven(extent, array.extent);
    setIfGiven(flags, array.flags);
  });
}

}  // extern "C"
