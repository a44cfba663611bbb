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

}  // namespace

DeviceTexture::DeviceTexture(const TextureValue& value, const Buffer& buffer, CUdeviceptr address, CUstream stream) {
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampling{};
  if (value.width == 0) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {
        .devPtr = address, .format = texelFormat(buffer.rule.type), .numChannels = 1, .sizeInBytes = buffer.bytes()};
    sampling.flags = CU_TRSF_READ_AS_INTEGER;
  } else {
    const CUDA_ARRAY_DESCRIPTOR shape{.Width = value.width,
                                      .Height = buffer.rule.count / value.width,
                                      .Format = CU_AD_FORMAT_FLOAT,
                                      .NumChannels = 1};
    WARPDIAL_CUDA(cuArrayCreate_v2, array_.receive(), &shape);
    CUDA_MEMCPY2D copy;
    std::memset(&copy, 0, sizeof copy);
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = address;
    copy.srcPitch = copy.WidthInBytes = value.width * sizeof(float);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array_.get();
    copy.Height = shape.Height;
    WARPDIAL_CUDA(cuMemcpy2DAsync_v2, &copy, stream);
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array_.get();
    sampling.addressMode[0] = sampling.addressMode[1] = CU_TR_ADDRESS_MODE_CLAMP;
    sampling.filterMode = value.linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  }
  WARPDIAL_CUDA(cuTexObjectCreate, texture_.receive(), &resource, &sampling, nullptr);
}

}  // namespace warpdial
