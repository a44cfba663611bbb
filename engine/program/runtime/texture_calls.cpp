// Texture and surface objects.
#include "engine/program/runtime/arrays.h"
#include "engine/program/runtime/device.h"
#include "engine/program/runtime/registered.h"

namespace warpdial::runtime {
namespace {

struct TextureDescription {
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
};
using Textures = std::map<cudaTextureObject_t, TextureDescription>;

const TextureDescription& textureOf(cudaTextureObject_t handle) {
  const auto found = lasting<Textures>().find(handle);
  require(found != lasting<Textures>().end(), "the texture object was destroyed, or never created");
  return found->second;
}

struct SurfaceDescription {
  cudaResourceDesc resource;
};
using Surfaces = std::map<cudaSurfaceObject_t, SurfaceDescription>;

const SurfaceDescription& surfaceOf(cudaSurfaceObject_t handle) {
  const auto found = lasting<Surfaces>().find(handle);
  require(found != lasting<Surfaces>().end(), "the surface object was destroyed, or never created");
  return found->second;
}

TextureLayout::Shape shapeOf(const Array& array) {
  using enum TextureLayout::Shape;
  const bool isLayered = (array.flags & cudaArrayLayered) != 0;
  if ((array.flags & cudaArrayCubemap) != 0) return isLayered ? LayeredCube : Cube;
  return isLayered ? Layered : Plain;
}

protocol::CreateTexture texelsAt(uint64_t address, const cudaChannelFormatDesc& description, protocol::Box size) {
  const TexelFormat format = texelFormatOf(description);
  require(address != 0, "the pointer to the texels is null");
  require(address % attributeOf(cudaDevAttrTextureAlignment) == 0,
          "the texels do not start at a multiple of 512 bytes");
  const uint64_t width = size.rowBytes / format.bytes();
  require(width <= welcome().profile.maxTextureElements && size.rows <= kMaxTextureSide, "the texture is too large");
  return {.site = currentSite(),
          .address = exposeToKernels(address),
          .layout = {.shape = TextureLayout::Shape::Plain,
                     .type = format.type,
                     .channels = format.channels,
                     .extent = {static_cast<uint32_t>(width), static_cast<uint32_t>(size.rows),
                                static_cast<uint32_t>(size.slices)},
                     .rowBytes = size.rowPitch}};
}

protocol::CreateTexture texelsOf(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) {
    const Array& array = arrayOf(resource.res.array.array);
    auto request = texelsAt(array.address, array.description, array.whole());
    request.layout.shape = shapeOf(array);
    request.layout.isOneRow = array.extent.height == 0;
    return request;
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& [pointer, description, bytes] = resource.res.linear;
    auto request = texelsAt(addressOf(pointer), description, {.rowBytes = bytes, .rowPitch = bytes});
    request.layout.shape = TextureLayout::Shape::Linear;
    return request;
  }
  if (resource.resType == cudaResourceTypeMipmappedArray) lack("a mipmapped texture");
  require(resource.resType == cudaResourceTypePitch2D, "the resource's type is not a cudaResourceType");
  const auto& [pointer, description, width, height, pitch] = resource.res.pitch2D;
  const uint64_t rowBytes = width * texelFormatOf(description).bytes();
  require(rowBytes != 0 && height != 0, "the width or the height is 0");
  require(pitch >= rowBytes && pitch % attributeOf(cudaDevAttrTexturePitchAlignment) == 0,
          "the pitch must be a multiple of 32 bytes that holds a row");
  return texelsAt(addressOf(pointer), description, {.rowBytes = rowBytes, .rows = height, .rowPitch = pitch});
}

void setSampling(protocol::CreateTexture& request, const cudaTextureDesc& sampling) {
  if (sampling.sRGB != 0) lack("an sRGB texture");
  if (sampling.seamlessCubemap != 0) lack("a seamless cubemap");
  TextureLayout& layout = request.layout;
  const bool isFloat = layout.type == ElementType::F16 || layout.type == ElementType::F32;
  if (sampling.readMode == cudaReadModeNormalizedFloat) {
    if (isFloat || elementBytes(layout.type) == 4)
      refuse(cudaErrorInvalidNormSetting, "only integers of 8 or 16 bits can be read as normalised floats");
    layout.normalisedValues = true;
  }
  if (sampling.filterMode == cudaFilterModeLinear && !isFloat && !layout.normalisedValues)
    refuse(cudaErrorInvalidFilterSetting, "a texture that is read as integers cannot be filtered");
  if (layout.shape == TextureLayout::Shape::Linear) return;

  request.linear = sampling.filterMode == cudaFilterModeLinear;
  layout.normalisedCoordinates = sampling.normalizedCoords != 0;
  std::ranges::copy(sampling.borderColor, layout.border.begin());
  for (size_t axis = 0; axis < layout.edges.size(); ++axis) {
    const auto mode = static_cast<unsigned>(sampling.addressMode[axis]);
    require(mode <= cudaAddressModeBorder, "an address mode is not a cudaTextureAddressMode");
    layout.edges[axis] = static_cast<TextureEdge>(mode);
  }
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call([&] {
    if (view != nullptr) lack("a texture with a resource view");
    auto request = texelsOf(given(resource));
    setSampling(request, given(sampling));
    const uint64_t handle = ask(request);
    require(handle != 0, "the texels are not all inside one allocation of device memory");
    lasting<Textures>()[handle] = {.resource = *resource, .sampling = *sampling};
    given(texture) = handle;
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call([&] {
    if (texture == 0) return;
    textureOf(texture);
    lasting<Textures>().erase(texture);
    ask(warpdial::protocol::DestroyTexture{.handle = texture});
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call([&] { given(resource) = textureOf(texture).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return call([&] { given(sampling) = textureOf(texture).sampling; });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call([&] {
    require(given(resource).resType == cudaResourceTypeArray, "a surface's resource must be a CUDA array");
    auto request = texelsOf(*resource);
    request.layout.isSurface = true;
    const uint64_t handle = ask(request);
    require(handle != 0, "the array's memory has been freed");
    lasting<Surfaces>()[handle] = {.resource = *resource};
    given(surface) = handle;
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call([&] {
    if (surface == 0) return;
    surfaceOf(surface);
    lasting<Surfaces>().erase(surface);
    ask(warpdial::protocol::DestroyTexture{.handle = surface});
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return call([&] { given(resource) = surfaceOf(surface).resource; });
}

}  // extern "C"
