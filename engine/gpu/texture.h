// The texture and surface objects of a job on a GPU, and the CUDA arrays behind them.
#pragma once

#include "engine/experiment/experiment.h"
#include "engine/gpu/driver.h"

namespace warpdial {

/// An array is a copy of a buffer. Textures and surfaces of the same texels share one, so each sees what the other
/// wrote.
class DeviceTextures {
 public:
  /// Returns the handle. A new array copies the buffer at `address`, after all that is on `stream`.
  uint64_t add(const TextureValue& value, const Buffer& buffer, CUdeviceptr address, CUstream stream);

  // Both do nothing for a buffer that no surface is of.
  void copyToSurfaces(size_t buffer, CUstream stream) const;
  void copyFromSurfaces(size_t buffer, CUstream stream) const;
  bool hasSurfaceOf(size_t buffer) const;

 private:
  struct CopiedArray {
    size_t buffer = 0;
    CUdeviceptr texels = 0;
    TextureLayout layout{};
    cuda::Array array{};
    bool isWritable = false;

    void copy(bool toArray, CUstream stream) const;
  };

  CopiedArray& arrayFor(size_t buffer, CUdeviceptr texels, const TextureLayout& layout, CUstream stream);

  std::vector<CopiedArray> arrays_;
  std::vector<cuda::Texture> textures_;
  std::vector<cuda::Surface> surfaces_;
};

}  // namespace warpdial
