// The calls that allocate and free memory, and that ask about it.
#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/capture.h"
#include "engine/program/runtime/modules.h"
#include "engine/program/runtime/registered.h"
#include "engine/program/runtime/versions.h"

namespace warpdial::runtime {
namespace {

using protocol::MemoryKind;

void allocateInto(void** pointer, uint64_t bytes, MemoryKind kind, unsigned flags = 0) {
  require(pointer != nullptr, "the place for the new pointer is null. Pass the pointer's address, as in &pointer");
  refuseInCapture();
  *pointer = nullptr;
  *pointer = allocate(bytes, kind);
  if (*pointer != nullptr) allocationAt(addressOf(*pointer))->flags = flags;
}

/// The result is the pitch.
size_t allocateRows(void** pointer, cudaExtent extent) {
  constexpr size_t kPitchAlignment = 512;
  const size_t pitch = (extent.width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  size_t bytes = 0;
  if (pitch < extent.width || __builtin_mul_overflow(pitch, extent.height, &bytes) ||
      __builtin_mul_overflow(bytes, extent.depth, &bytes))
    refuse(cudaErrorMemoryAllocation, "the size does not fit in 64 bits");
  allocateInto(pointer, bytes, MemoryKind::Device);
  return pitch;
}

void waitAndRelease(void* pointer, bool isPinned) {
  if (pointer == nullptr) return;
  refuseInCapture();
  waitForDevice();
  release(pointer, isPinned);
}

/// Advice and prefetches change only how fast managed memory is, which the estimates leave out.
void checkManaged(const void* pointer, size_t bytes) {
  const Allocation* allocation = allocationAt(addressOf(pointer));
  require(allocation != nullptr && allocation->kind == MemoryKind::Managed, "the memory is not managed");
  require(bytes <= allocation->address + allocation->bytes - addressOf(pointer),
          "the range goes past the end of its allocation");
  note("The estimates take managed memory to be on the GPU already, so advice and prefetches do not change them.");
}

cudaPointerAttributes describePointer(uint64_t address) {
  if (registrationAt(address) != nullptr) {
    return {.type = cudaMemoryTypeHost,
            .device = 0,
            .devicePointer = pointerTo(exposeToKernels(address)),
            .hostPointer = pointerTo(unmirrored(address))};
  }
  const Allocation* allocation = allocationAt(address);
  char* const pointer = pointerTo(address);
  if (allocation == nullptr)
    return {.type = cudaMemoryTypeUnregistered,
            .device = cudaInvalidDeviceId,
            .devicePointer = nullptr,
            .hostPointer = pointer};
  if (allocation->kind == MemoryKind::Device)
    return {.type = cudaMemoryTypeDevice, .device = 0, .devicePointer = pointer, .hostPointer = nullptr};
  const cudaMemoryType type = allocation->kind == MemoryKind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
  return {.type = type, .device = 0, .devicePointer = pointer, .hostPointer = pointer};
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call([&] { allocateInto(pointer, bytes, MemoryKind::Device); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
            "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    allocateInto(pointer, bytes, MemoryKind::Managed);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return call([&] { allocateInto(pointer, bytes, MemoryKind::Pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    constexpr unsigned kKnown = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    require((flags & ~kKnown) == 0, "a flag is not one of cudaHostAlloc's");
    allocateInto(pointer, bytes, MemoryKind::Pinned, flags);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&] { given(pitch) = allocateRows(pointer, {.width = width, .height = height, .depth = 1}); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  return call([&] {
    given(memory) = {.ptr = nullptr, .pitch = 0, .xsize = extent.width, .ysize = extent.height};
    memory->pitch = allocateRows(&memory->ptr, extent);
  });
}

cudaError_t cudaFree(void* pointer) {
  return call([&] { waitAndRelease(pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call([&] { waitAndRelease(pointer, true); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    if ((flags & cudaHostRegisterIoMemory) != 0) lack("registering another device's memory");
    constexpr unsigned kKnown = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
    require((flags & ~kKnown) == 0, "a flag is not one of cudaHostRegister's");
    registerMemory(addressOf(pointer), bytes, flags);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call([&] { unregisterMemory(addressOf(pointer)); });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    const cudaPointerAttributes attributes = describePointer(addressOf(host));
    require(attributes.devicePointer != nullptr && attributes.hostPointer != nullptr,
            "the memory is neither pinned nor registered");
    given(device) = attributes.devicePointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  return call([&] {
    const Registration* registration = registrationAt(addressOf(host));
    const Allocation* allocation = allocationAt(addressOf(host));
    require(registration != nullptr || (allocation != nullptr && allocation->kind == MemoryKind::Pinned),
            "the memory is neither pinned nor registered");
    // With unified addresses, all of it is mapped.
    given(flags) = (registration == nullptr ? allocation->flags : registration->flags) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&] { given(attributes) = describePointer(addressOf(pointer)); });
}

cudaError_t cudaMemGetInfo(size_t* freeBytes, size_t* totalBytes) {
  return call([&] {
    setIfGiven(freeBytes, ask(warpdial::protocol::FreeMemory{}));
    setIfGiven(totalBytes, welcome().profile.memoryBytes);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&] { given(pointer) = pointerTo(variableOf(symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&] { given(bytes) = variableOf(symbol).bytes; });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned /*flags*/) {
  return call([&] {
    streamOf(stream);
    checkManaged(pointer, bytes);
  });
}

cudaError_t WARPDIAL_LATEST(cudaMemAdvise, _v2)(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                                                cudaMemLocation /*location*/) {
  return call([&] { checkManaged(pointer, bytes); });
}

cudaError_t WARPDIAL_LATEST(cudaMemPrefetchAsync, _v2)(const void* pointer, size_t bytes, cudaMemLocation location,
                                                       unsigned /*flags*/, cudaStream_t stream) {
  return call([&] {
    if (location.type == cudaMemLocationTypeDevice) checkDevice(location.id);
    streamOf(stream);
    checkManaged(pointer, bytes);
  });
}

}  // extern "C"
