// Memory that is allocated and freed in a stream's order. A pool keeps its settings and counts, but no freed memory, so
// that a use after free is always found.
#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/graph.h"
#include "engine/program/runtime/streams.h"

namespace warpdial::runtime {
namespace {

struct Pool {
  using Handle = cudaMemPool_t;
  static constexpr const char* kName = "memory pool";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  uint64_t releaseThreshold = 0;
  uint64_t mostBytes = 0;
  std::shared_ptr<uint64_t> usedBytes = std::make_shared<uint64_t>(0);
  std::map<cudaMemPoolAttr, int> reuse{{cudaMemPoolReuseFollowEventDependencies, 1},
                                       {cudaMemPoolReuseAllowOpportunistic, 1},
                                       {cudaMemPoolReuseAllowInternalDependencies, 1}};
};

struct DevicePools {
  cudaMemPool_t first = handles<Pool>().add(std::make_shared<Pool>());
  cudaMemPool_t current = first;
};

Pool& poolOf(cudaMemPool_t handle) { return *handles<Pool>().at(handle); }

void* allocateFrom(cudaMemPool_t handle, size_t bytes, cudaStream_t stream) {
  Pool& pool = poolOf(handle);
  if (streamOf(stream)->point.capture) {
    cudaMemAllocNodeParams parameters{};
    parameters.bytesize = bytes;
    submit(stream, allocationInGraph(parameters));
    return parameters.dptr;
  }
  void* const pointer = allocate(bytes, protocol::MemoryKind::Device);
  if (pointer != nullptr) allocationAt(addressOf(pointer))->poolBytes = pool.usedBytes;
  pool.mostBytes = std::max(pool.mostBytes, *pool.usedBytes += bytes);
  return pointer;
}

bool isHighMark(cudaMemPoolAttr attribute) {
  return attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh;
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call([&] { given(pointer) = allocateFrom(lasting<DevicePools>().current, bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&] { given(pointer) = allocateFrom(pool, bytes, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call([&] {
    if (streamOf(stream)->point.capture) {
      submit(stream, releaseInGraph(pointer));
    } else {
      release(pointer, false);
    }
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    checkDevice(device);
    given(pool) = lasting<DevicePools>().first;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    checkDevice(device);
    given(pool) = lasting<DevicePools>().current;
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&] {
    checkDevice(device);
    poolOf(pool);
    lasting<DevicePools>().current = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] {
    require(given(properties).allocType != cudaMemAllocationTypeInvalid, "the allocation type is not set");
    if (properties->allocType != cudaMemAllocationTypePinned || properties->location.type != cudaMemLocationTypeDevice)
      lack("a pool of host or managed memory");
    checkDevice(properties->location.id);
    given(pool) = handles<Pool>().add(std::make_shared<Pool>());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call([&] {
    auto& pools = lasting<DevicePools>();
    require(pool != pools.first, "the default pool cannot be destroyed");
    handles<Pool>().remove(pool);
    if (pool == pools.current) pools.current = pools.first;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*keptBytes*/) {
  return call([&] { poolOf(pool); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
  return call([&] {
    poolOf(pool);
    for (const cudaMemAccessDesc& access : listOf(accesses, count)) checkDevice(access.location.id);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    Pool& pool = poolOf(handle);
    if (pool.reuse.contains(attribute)) {
      pool.reuse[attribute] = given(static_cast<int*>(value));
    } else if (isHighMark(attribute)) {
      pool.mostBytes = *pool.usedBytes;
    } else {
      require(attribute == cudaMemPoolAttrReleaseThreshold, "that attribute cannot be set");
      pool.releaseThreshold = given(static_cast<uint64_t*>(value));
    }
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    Pool& pool = poolOf(handle);
    auto* const bytes = static_cast<uint64_t*>(value);
    if (pool.reuse.contains(attribute)) {
      given(static_cast<int*>(value)) = pool.reuse[attribute];
    } else if (isHighMark(attribute)) {
      given(bytes) = pool.mostBytes;
    } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
      given(bytes) = pool.releaseThreshold;
    } else {
      require(attribute == cudaMemPoolAttrUsedMemCurrent || attribute == cudaMemPoolAttrReservedMemCurrent,
              "there is no such attribute");
      given(bytes) = *pool.usedBytes;
    }
  });
}

}  // extern "C"
