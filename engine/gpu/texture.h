// A texture object over one of an experiment's buffers.
#pragma once

#include "engine/experiment/experiment.h"
#include "engine/gpu/driver.h"

namespace warpdial {

class DeviceTexture {
 public:
  /// A 2-D texture copies the buffer at `address`, after all that is on `stream`.
  DeviceTexture(const TextureValue& value, const Buffer& buffer, CUdeviceptr address, CUstream stream);

  CUtexObject handle() const { return texture_.get(); }

 private:
  cuda::Array array_;
  cuda::Texture texture_;
};

}  // namespace warpdial
