#include "engine/program/runtime/copy_shapes.h"

#include "engine/program/runtime/arrays.h"
#include "engine/program/runtime/modules.h"

namespace warpdial::runtime {

using protocol::Box;

CopyWork copyBetween(const Box& to, const Box& from, cudaMemcpyKind direction) {
  if (static_cast<unsigned>(direction) > cudaMemcpyDefault)
    refuse(cudaErrorInvalidMemcpyDirection, "the direction is not a cudaMemcpyKind");
  return {.to = to, .from = from, .direction = direction};
}

/// A symbol or an array is on the device, so some directions make no sense.
cudaMemcpyKind directionWith(cudaMemcpyKind direction, cudaMemcpyKind withHost) {
  if (direction == withHost || direction == cudaMemcpyDeviceToDevice || direction == cudaMemcpyDefault)
    return direction;
  report("bad-copy", fmt::format("{} copies {} the device, but is told another direction.", currentCall(),
                                 withHost == cudaMemcpyHostToDevice ? "to" : "from"));
  throw Failure{.code = cudaErrorInvalidMemcpyDirection};
}

Box imageAt(const void* pointer, size_t pitch, size_t width, size_t height) {
  if (pitch < width && height > 1)
    refuse(cudaErrorInvalidPitchValue, fmt::format("a row of {} bytes is longer than the pitch of {}", width, pitch));
  return {.address = addressOf(pointer), .rowBytes = width, .rows = height, .rowPitch = pitch};
}

/// The position and the extent are in bytes along a row.
Box volumeAt(const cudaPitchedPtr& memory, cudaPos at, cudaExtent extent) {
  Box box = imageAt(memory.ptr, memory.pitch, extent.width, extent.height);
  if (extent.depth > 1 && at.y + extent.height > memory.ysize)
    refuse(cudaErrorInvalidPitchValue, "it has more rows than a slice of the memory");
  box.slices = extent.depth;
  box.slicePitch = memory.pitch * memory.ysize;
  box.address += at.z * box.slicePitch + at.y * memory.pitch + at.x;
  return box;
}

Box imageIn(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height) {
  return arrayOf(array).box({.x = x, .y = y, .z = 0}, {.width = width, .height = height, .depth = 1});
}

CopyWork copyToArray(const Box& to, const Box& from, cudaMemcpyKind direction) {
  return copyBetween(to, from, directionWith(direction, cudaMemcpyHostToDevice));
}

CopyWork copyFromArray(const Box& to, const Box& from, cudaMemcpyKind direction) {
  return copyBetween(to, from, directionWith(direction, cudaMemcpyDeviceToHost));
}

Box rowAt(const void* pointer, size_t bytes) { return imageAt(pointer, bytes, bytes, 1); }

CopyWork peerCopy(const cudaMemcpy3DPeerParms& copy) {
  checkDevice(copy.srcDevice);
  checkDevice(copy.dstDevice);
  return volumeCopy({.srcArray = copy.srcArray,
                     .srcPos = copy.srcPos,
                     .srcPtr = copy.srcPtr,
                     .dstArray = copy.dstArray,
                     .dstPos = copy.dstPos,
                     .dstPtr = copy.dstPtr,
                     .extent = copy.extent,
                     .kind = cudaMemcpyDefault});
}

CopyWork peerCopy(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  checkDevice(toDevice);
  checkDevice(fromDevice);
  return plainCopy(to, from, bytes, cudaMemcpyDefault);
}

FillWork byteFill(const Box& box, int value) { return {.to = box, .pattern = {static_cast<char>(value)}}; }

FillWork imageFill(void* pointer, size_t pitch, int value, size_t width, size_t height) {
  require(width <= pitch || height <= 1, "a row is longer than the pitch");
  return byteFill(imageAt(pointer, pitch, width, height), value);
}

CopyWork plainCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
  return copyBetween(rowAt(to, bytes), rowAt(from, bytes), direction);
}

CopyWork copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind direction) {
  char* const to = pointerTo(addressInVariable(symbol, offset, bytes));
  return plainCopy(to, from, bytes, directionWith(direction, cudaMemcpyHostToDevice));
}

CopyWork copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind direction) {
  const char* const from = pointerTo(addressInVariable(symbol, offset, bytes));
  return plainCopy(to, from, bytes, directionWith(direction, cudaMemcpyDeviceToHost));
}

CopyWork volumeCopy(const cudaMemcpy3DParms& copy) {
  // Widths count an array's elements if there is one, and otherwise bytes.
  cudaExtent extent = copy.extent;
  const cudaArray_t anyArray = copy.srcArray == nullptr ? copy.dstArray : copy.srcArray;
  if (anyArray != nullptr) extent.width *= arrayOf(anyArray).texelBytes();
  const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, cudaPos at) {
    require((array == nullptr) != (memory.ptr == nullptr), "each side must be either an array or a pointer");
    if (array == nullptr) return volumeAt(memory, at, extent);
    at.x *= arrayOf(array).texelBytes();
    return arrayOf(array).box(at, extent);
  };
  const Box to = side(copy.dstArray, copy.dstPtr, copy.dstPos);
  return copyBetween(to, side(copy.srcArray, copy.srcPtr, copy.srcPos), copy.kind);
}

FillWork elementFill(const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4, "an element has 1, 2 or 4 bytes");
  FillWork work = imageFill(fill.dst, fill.pitch, 0, fill.width * fill.elementSize, fill.height);
  work.pattern.assign(reinterpret_cast<const char*>(&fill.value), fill.elementSize);
  return work;
}

}  // namespace warpdial::runtime
