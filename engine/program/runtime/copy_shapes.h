// A copy's or a fill's work, from the many ways in which CUDA's calls describe one. Each fails for a shape that CUDA
// would refuse.
#pragma once

#include "engine/program/runtime/work.h"

namespace warpdial::runtime {

// Widths and positions along a row are in bytes.
protocol::Box rowAt(const void* pointer, size_t bytes);
protocol::Box imageAt(const void* pointer, size_t pitch, size_t width, size_t height);
protocol::Box volumeAt(const cudaPitchedPtr& memory, cudaPos at, cudaExtent extent);
protocol::Box imageIn(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height);

CopyWork copyBetween(const protocol::Box& to, const protocol::Box& from, cudaMemcpyKind direction);
CopyWork copyToArray(const protocol::Box& to, const protocol::Box& from, cudaMemcpyKind direction);
CopyWork copyFromArray(const protocol::Box& to, const protocol::Box& from, cudaMemcpyKind direction);
CopyWork plainCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction);
CopyWork copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind direction);
CopyWork copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind direction);
CopyWork volumeCopy(const cudaMemcpy3DParms& copy);
CopyWork peerCopy(const cudaMemcpy3DPeerParms& copy);
CopyWork peerCopy(void* to, int toDevice, const void* from, int fromDevice, size_t bytes);

FillWork byteFill(const protocol::Box& box, int value);
FillWork imageFill(void* pointer, size_t pitch, int value, size_t width, size_t height);
FillWork elementFill(const cudaMemsetParams& fill);

}  // namespace warpdial::runtime
