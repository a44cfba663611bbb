// The calls that copy and fill memory. Most have a form that waits, and one that is queued in a stream.
#include "engine/program/runtime/arrays.h"
#include "engine/program/runtime/copy_shapes.h"
#include "engine/program/runtime/streams.h"

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
  return call([&] { submitAndWait(plainCopy(to, from, bytes, direction)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] { submit(stream, plainCopy(to, from, bytes, direction)); });
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return call([&] { submitAndWait(peerCopy(to, toDevice, from, fromDevice, bytes)); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                cudaStream_t stream) {
  return call([&] { submit(stream, peerCopy(to, toDevice, from, fromDevice, bytes)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind direction) {
  return call([&] { submitAndWait(copyToSymbol(symbol, from, bytes, offset, direction)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] { submit(stream, copyToSymbol(symbol, from, bytes, offset, direction)); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind direction) {
  return call([&] { submitAndWait(copyFromSymbol(to, symbol, bytes, offset, direction)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] { submit(stream, copyFromSymbol(to, symbol, bytes, offset, direction)); });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(copyBetween(imageAt(to, toPitch, width, height), imageAt(from, fromPitch, width, height), direction));
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] {
    submit(stream,
           copyBetween(imageAt(to, toPitch, width, height), imageAt(from, fromPitch, width, height), direction));
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return call([&] { submitAndWait(volumeCopy(given(copy))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return call([&] { submit(stream, volumeCopy(given(copy))); });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return call([&] { submitAndWait(peerCopy(given(copy))); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return call([&] { submit(stream, peerCopy(given(copy))); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(copyToArray(imageIn(to, x, y, width, height), imageAt(from, pitch, width, height), direction));
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] {
    submit(stream, copyToArray(imageIn(to, x, y, width, height), imageAt(from, pitch, width, height), direction));
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(copyFromArray(imageAt(to, pitch, width, height), imageIn(from, x, y, width, height), direction));
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] {
    submit(stream, copyFromArray(imageAt(to, pitch, width, height), imageIn(from, x, y, width, height), direction));
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind direction) {
  return call([&] { submitAndWait(copyToArray(arrayOf(to).stretch(x, y, bytes), rowAt(from, bytes), direction)); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                   cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] { submit(stream, copyToArray(arrayOf(to).stretch(x, y, bytes), rowAt(from, bytes), direction)); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind direction) {
  return call([&] { submitAndWait(copyFromArray(rowAt(to, bytes), arrayOf(from).stretch(x, y, bytes), direction)); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                     cudaMemcpyKind direction, cudaStream_t stream) {
  return call([&] { submit(stream, copyFromArray(rowAt(to, bytes), arrayOf(from).stretch(x, y, bytes), direction)); });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t fromX,
                                     size_t fromY, size_t width, size_t height, cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(
        copyToArray(imageIn(to, toX, toY, width, height), imageIn(from, fromX, fromY, width, height), direction));
  });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t fromX,
                                   size_t fromY, size_t bytes, cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(
        copyToArray(arrayOf(to).stretch(toX, toY, bytes), arrayOf(from).stretch(fromX, fromY, bytes), direction));
  });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return call([&] { submit(nullptr, byteFill(rowAt(to, bytes), value)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return call([&] { submit(stream, byteFill(rowAt(to, bytes), value)); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return call([&] { submit(nullptr, imageFill(to, pitch, value, width, height)); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return call([&] { submit(stream, imageFill(to, pitch, value, width, height)); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return call([&] { submit(nullptr, byteFill(volumeAt(to, {}, extent), value)); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return call([&] { submit(stream, byteFill(volumeAt(to, {}, extent), value)); });
}

}  // extern "C"
