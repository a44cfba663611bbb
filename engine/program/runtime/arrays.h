// CUDA arrays. Each is device memory whose rows and slices lie one after another, with no padding.
#pragma once

#include "engine/program/runtime/handles.h"

namespace warpdial::runtime {

struct TexelFormat {
  ElementType type = ElementType::F32;
  uint8_t channels = 1;

  uint64_t bytes() const { return uint64_t{elementBytes(type)} * channels; }
};

/// Fails for a description that CUDA refuses.
TexelFormat texelFormatOf(const cudaChannelFormatDesc& description);

struct Array {
  using Handle = cudaArray_t;
  static constexpr const char* kName = "array";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  cudaChannelFormatDesc description{};
  cudaExtent extent{};  ///< As the program gave it, with 0 for a dimension that it does not have.
  unsigned flags = 0;
  uint64_t address = 0;

  uint64_t texelBytes() const { return texelFormatOf(description).bytes(); }
  protocol::Box whole() const;
  /// A part of it, with `at.x` and `size.width` in bytes. Fails, with a finding, if that reaches outside.
  protocol::Box box(cudaPos at, cudaExtent size) const;
  /// The same for bytes that run on from row to row.
  protocol::Box stretch(size_t x, size_t y, size_t bytes) const;
};

inline const Array& arrayOf(cudaArray_const_t handle) { return *handles<Array>().at(handle); }

}  // namespace warpdial::runtime
