// Right and wrong calls for the driver API, tensor maps and clusters.
#include <cooperative_groups.h>
#include <cuda.h>
#include <dlfcn.h>

#include <cstring>
#include <functional>

#include "show.h"

const char* nameOf(CUresult result) {
  const char* name = "no name";
  cuGetErrorName(result, &name);
  return name;
}
#define DRIVER(...) printf("%s: %s\n", #__VA_ARGS__, nameOf(__VA_ARGS__))

/// Copies the box of 4 x 8 at (4, 2), and writes it out.
__device__ void copyBox(const CUtensorMap* map, int* out) {
  __shared__ alignas(128) int tile[32];
  __shared__ alignas(8) unsigned long long barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier), to = __cvta_generic_to_shared(tile);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(at) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at) : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];" ::"r"(
            to),
        "l"(map), "r"(at), "r"(4), "r"(2)
        : "memory");
  }
  __syncthreads();
  for (unsigned done = 0, tries = 0; !done; ++tries) {
    if (tries == 100000) __trap();
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(at)
                 : "memory");
  }
  out[threadIdx.x] = tile[threadIdx.x];
}
__constant__ CUtensorMap constantMap;
__global__ void byValue(const __grid_constant__ CUtensorMap image, int* box) { copyBox(&image, box); }
__global__ void byPointer(const CUtensorMap* map, int* box) { copyBox(map, box); }
__global__ void byConstant(int* box) { copyBox(&constantMap, box); }

__global__ void anySize(int* out) { out[blockIdx.x] = cooperative_groups::this_cluster().num_blocks(); }
__global__ void __cluster_dims__(2) pairs(int* out) {
  out[blockIdx.x] = cooperative_groups::this_cluster().num_blocks();
}
__global__ void __launch_bounds__(32, 1, 2) upToTwo(int* out) { out[blockIdx.x] = 1; }

struct Map {
  void* address;
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_INT32;
  unsigned rank = 2;
  cuuint64_t extents[6] = {16, 16, 4, 1, 1, 1}, strides[5] = {64, 1024, 4096, 4096, 4096};
  cuuint32_t box[6] = {4, 8, 1, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1};
  int interleave = 0, swizzle = 0, promotion = 0, fill = 0, lower = 0, upper = 0;
  unsigned channels = 16, pixels = 8;

  CUresult tiled(CUtensorMap* map, decltype(&cuTensorMapEncodeTiled) encode = cuTensorMapEncodeTiled) const {
    return encode(map, type, rank, address, extents, strides, box, steps, CUtensorMapInterleave(interleave),
                  CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
  }
  CUresult im2col(CUtensorMap* map) const {
    return cuTensorMapEncodeIm2col(map, type, rank, address, extents, strides, &lower, &upper, channels, pixels, steps,
                                   CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle),
                                   CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
  }
};
#define WITH(encode, ...)                                              \
  do {                                                                 \
    Map m{data};                                                       \
    __VA_ARGS__;                                                       \
    printf(#encode " %s: %s\n", #__VA_ARGS__, nameOf(m.encode(&map))); \
  } while (0)

void tryDriver() {
  CUdevice device;
  CUcontext primary, current, own;
  CUdeviceptr memory;
  int value = 0;
  const char* text = nullptr;
  DRIVER(cuInit(0));
  DRIVER(cuInit(1));
  DRIVER(cuDeviceGet(&device, 99));
  DRIVER(cuDeviceGet(&device, 0));
  for (auto attribute :
       {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH,
        CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN})
    SHOW((cuDeviceGetAttribute(&value, attribute, device), value));
  for (int code : {0, 1, 2, 3, 100, 101, 201, 400, 500, 700, 701, 710, 716, 719, 801, 912, 999})
    printf("%s: %s\n", nameOf(CUresult(code)), (cuGetErrorString(CUresult(code), &text), text));
  DRIVER(cuGetErrorString(CUresult(12345), &text));
  DRIVER(cuDevicePrimaryCtxRetain(&primary, device));
  DRIVER(cuCtxSetCurrent(primary));
  DRIVER(cuCtxCreate(&own, nullptr, 0, device));
  SHOW((cuCtxGetCurrent(&current), current == own));
  DRIVER(cuCtxDestroy(own));
  SHOW((cuCtxGetCurrent(&current), current == primary));
  DRIVER(cuMemAlloc(&memory, 0));
  DRIVER(cuMemAlloc(&memory, 64));
  DRIVER(cuMemsetD8(memory, 1, 64));
  DRIVER(cuMemsetD32(memory + 4, 70000, 2));
  DRIVER(cuMemcpyDtoD(memory + 32, memory + 8, 4));
  SHOW((cuMemcpyDtoH(&value, memory + 32, 4), value));
  DRIVER(cuMemcpyHtoD(memory + 62, &value, 4));
  DRIVER(cuCtxSynchronize());
  DRIVER(cuMemFree(memory));
  SHOW(cudaGetLastError());
}

void tryTensorMaps() {
  int host[512], *data = deviceZeros(512), *out = deviceZeros(32);
  for (int i = 0; i < 512; ++i) host[i] = i;
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  CUtensorMap map, *onDevice;
  WITH(tiled, m.rank = 0);
  WITH(tiled, m.rank = 1);
  WITH(tiled, m.rank = 6);
  WITH(tiled, m.type = CUtensorMapDataType(13));
  WITH(tiled, m.type = CUtensorMapDataType(256));
  WITH(tiled, m.address = nullptr);
  WITH(tiled, m.address = data + 1);
  WITH(tiled, m.extents[1] = 0);
  WITH(tiled, m.extents[1] = 1ULL << 32);
  WITH(tiled, m.strides[0] = 72);
  WITH(tiled, m.strides[0] = 16);
  WITH(tiled, m.strides[0] = 0);
  WITH(tiled, m.box[0] = 3);
  WITH(tiled, m.box[1] = 256);
  WITH(tiled, m.box[1] = 257);
  WITH(tiled, m.box[0] = m.box[1] = 256);
  WITH(tiled, m.steps[1] = 9);
  WITH(tiled, m.steps[0] = 0);
  WITH(tiled, m.swizzle = 1);
  WITH(tiled, m.swizzle = 1, m.box[0] = 16);
  WITH(tiled, m.swizzle = 4);
  WITH(tiled, m.interleave = 1);
  WITH(tiled, m.interleave = 3);
  WITH(tiled, m.promotion = 4);
  WITH(tiled, m.fill = 1);
  WITH(tiled, m.fill = 2, m.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  WITH(im2col, m.rank = 2);
  WITH(im2col, m.rank = 3, m.lower = m.upper = -1);
  WITH(im2col, m.rank = 3, m.pixels = 1025);
  WITH(im2col, m.rank = 3, m.lower = 16);
  const Map plain{data};
  DRIVER(plain.tiled(nullptr));
  DRIVER(cuTensorMapEncodeTiled(&map, plain.type, 1, data, plain.extents, nullptr, plain.box, plain.steps, {}, {}, {},
                                {}));
  alignas(128) char room[256];
  DRIVER(plain.tiled(reinterpret_cast<CUtensorMap*>(room + 16)));

  void *fromRuntime = nullptr, *missing = &map;
  cudaDriverEntryPointQueryResult found;
  TRY(cudaGetDriverEntryPointByVersion("noSuchCall", &missing, 12000, cudaEnableDefault, &found));
  SHOW(found * 10 + (missing != nullptr));
  TRY(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &fromRuntime, 12000, cudaEnableDefault, &found));
  DRIVER(cuGetProcAddress("noSuchCall", &missing, 12000, 0, nullptr));
  DRIVER(plain.tiled(&map, reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(fromRuntime)));
  // CUTLASS and Triton do this to every map of a small tensor.
  reinterpret_cast<cuuint64_t*>(&map)[1] &= ~(1ULL << 21);
  SHOW((byValue<<<1, 32>>>(map, out), valueAt(out + 5)));

  void* fromLibrary = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
  DRIVER(plain.tiled(&map, reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(fromLibrary)));
  DRIVER(cuTensorMapReplaceAddress(&map, data + 1));
  DRIVER(cuTensorMapReplaceAddress(&map, data + 256));
  cudaMalloc(&onDevice, sizeof map);
  cudaMemcpy(onDevice, &map, sizeof map, cudaMemcpyHostToDevice);
  SHOW((byPointer<<<1, 32>>>(onDevice, out), valueAt(out + 6)));
  cudaMemcpyToSymbol(constantMap, &map, sizeof map);
  SHOW((byConstant<<<1, 32>>>(out), valueAt(out + 31)));
}

void tryClusters() {
  int* out = deviceZeros(64);
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeClusterDimension};
  const auto shape = [&](unsigned blocks, dim3 cluster, unsigned attributes = 1) {
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    return cudaLaunchConfig_t{.gridDim = blocks, .blockDim = 32, .attrs = &attribute, .numAttrs = attributes};
  };
  const auto launch = [&](auto kernel, cudaLaunchConfig_t config) { return cudaLaunchKernelEx(&config, kernel, out); };
  TRY(launch(anySize, shape(8, 4)));
  SHOW(valueAt(out + 7));
  TRY(launch(anySize, shape(6, 4)));
  TRY(launch(anySize, shape(6, 3)));
  TRY(launch(anySize, shape(8, {2, 2})));
  TRY(launch(anySize, shape(8, 0)));
  TRY(launch(anySize, shape(8, {0, 0, 0})));
  TRY(launch(anySize, shape(16, 16)));
  TRY(pairs<<<4, 32>>>(out));
  SHOW(valueAt(out));
  TRY(pairs<<<3, 32>>>(out));
  TRY(launch(pairs, shape(8, 2)));
  TRY(launch(pairs, shape(8, 4)));
  TRY(launch(pairs, shape(8, 1)));
  TRY(launch(upToTwo, shape(8, 2)));
  TRY(launch(upToTwo, shape(8, 4)));

  int count = 0;
  const auto largest = [&](auto kernel, cudaLaunchConfig_t config) {
    return cudaOccupancyMaxPotentialClusterSize(&count, kernel, &config);
  };
  const auto active = [&](auto kernel, cudaLaunchConfig_t config) {
    return cudaOccupancyMaxActiveClusters(&count, kernel, &config);
  };
  SHOW((largest(anySize, shape(64, 1, 0)), count));
  SHOW((largest(pairs, shape(64, 1, 0)), count));
  SHOW((largest(upToTwo, shape(64, 1, 0)), count));
  TRY(active(anySize, shape(64, 1, 0)));
  TRY(active(anySize, shape(64, 16)));
  TRY(active(pairs, shape(64, 4)));
  SHOW((active(pairs, shape(64, 1, 0)), count > 0));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW((largest(anySize, shape(64, 1, 0)), count));
  TRY(launch(anySize, shape(16, 16)));
  SHOW(valueAt(out + 15));
  TRY(launch(anySize, shape(32, 32)));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeClusterDimMustBeSet, 1));
  TRY(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 4));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeRequiredClusterWidth, 4));
  TRY(anySize<<<8, 32>>>(out));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeRequiredClusterHeight, 1));
  TRY(cudaFuncSetAttribute(anySize, cudaFuncAttributeRequiredClusterDepth, 1));
  TRY(anySize<<<8, 32>>>(out));
  SHOW(valueAt(out));
  cudaFuncAttributes facts;
  for (auto kernel : {anySize, pairs, upToTwo}) {
    cudaFuncGetAttributes(&facts, kernel);
    printf("%d, %d x %d x %d, %d, %d\n", facts.clusterDimMustBeSet, facts.requiredClusterWidth,
           facts.requiredClusterHeight, facts.requiredClusterDepth, facts.nonPortableClusterSizeAllowed,
           facts.clusterSchedulingPolicyPreference);
  }
  printf("%s\n", cudaGetErrorString(cudaErrorInvalidClusterSize));

  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaLaunchConfig_t config = shape(2, 1);
  attribute = {.id = cudaLaunchAttributeProgrammaticEvent};
  attribute.val.programmaticEvent = {.event = event};
  TRY(launch(pairs, config));
  TRY(cudaEventSynchronize(event));
}

int main() {
  tryDriver();
  tryTensorMaps();
  tryClusters();
}
