// The everyday calls for memory and errors.
#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/streams.h"

using namespace warpdial::runtime;
using warpdial::protocol::MemoryKind;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call([&] { given(pointer) = allocate(bytes, MemoryKind::Device); });
}
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return call([&] { given(pointer) = allocate(bytes, MemoryKind::Managed); });
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return call([&] { given(pointer) = allocate(bytes, MemoryKind::Pinned); });
}
cudaError_t cudaFree(void* pointer) {
  return call([&] {
    waitForDevice();
    release(pointer, false);
  });
}
cudaError_t cudaFreeHost(void* pointer) {
  return call([&] {
    waitForDevice();
    release(pointer, true);
  });
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) {
  return call([&] {
    submitAndWait(CopyWork{.to = {.address = addressOf(to), .rowBytes = bytes},
                           .from = {.address = addressOf(from), .rowBytes = bytes},
                           .direction = direction});
  });
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return call([&] {
    submit(nullptr,
           FillWork{.to = {.address = addressOf(to), .rowBytes = bytes}, .pattern = {static_cast<char>(value)}});
  });
}
cudaError_t cudaDeviceSynchronize() {
  return call([] { waitForDevice(); });
}
const char* cudaGetErrorName(cudaError_t error) { return error == cudaSuccess ? "cudaSuccess" : "cudaErrorUnknown"; }
const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "unknown error"; }

}  // extern "C"
