// Right and wrong calls for memory, symbols, launches, streams, events and the device.
#include <cooperative_groups.h>
#include <cuda_profiler_api.h>

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "show.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;

__global__ void sumTable() { counter += table[0] + table[1] + table[2] + table[3]; }
__global__ void say(int number) { printf("kernel %d\n", number); }
__global__ void __launch_bounds__(64) bounded(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
__global__ void lastOfShared(int* out, int count) {
  extern __shared__ int large[];
  large[count - 1] = count;
  *out = large[count - 1];
}
__global__ void reverseBlocks(int* values) {
  values[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  values[gridDim.x + blockIdx.x] = values[gridDim.x - 1 - blockIdx.x];
}
struct Mixed {
  char small;
  double wide;
};
__global__ void takeMixed(char first, Mixed mixed, short last, int* out) {
  *out = first + mixed.small + mixed.wide + last;
}

cudaMemoryType typeOf(const void* pointer) {
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

void plainMemory() {
  int host[64] = {5};
  int other[64] = {};
  int *device = deviceZeros(64), *second = deviceZeros(64), *pinned, *none = host;
  TRY(cudaMalloc(&none, 0));
  SHOW(none == nullptr);
  TRY(cudaMalloc(&none, size_t{1} << 50));
  TRY(cudaMalloc(static_cast<void**>(nullptr), 4));
  TRY(cudaMallocHost(&pinned, 256));
  SHOW(typeOf(host) * 100 + typeOf(pinned) * 10 + typeOf(device + 3));
  TRY(cudaMemcpy(device, host, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(device, host, 256, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpy(other, device, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(other, device, 256, cudaMemcpyDeviceToDevice));
  TRY(cudaMemcpy(device, host, 256, cudaMemcpyDeviceToDevice));
  TRY(cudaMemcpy(other, host, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(other, host, 256, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpy(second, device, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(second, device, 256, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpy(other, device, 256, cudaMemcpyHostToHost));
  TRY(cudaMemcpy(pinned, device, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(device, pinned, 256, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpy(pinned, device, 256, cudaMemcpyDeviceToDevice));
  TRY(cudaMemcpy(other, host, 256, cudaMemcpyHostToHost));
  SHOW(other[0]);
  TRY(cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(9)));
  TRY(cudaMemcpy(device + 1, host, 256, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  TRY(cudaMemset(host, 0, 4));
  TRY(cudaMemset(device, 0, 257));
  TRY(cudaMemset(pinned, 0x101, 256));
  TRY(cudaMemcpyPeer(second, 0, device, 0, 256));
  SHOW(pinned[63]);
  TRY(cudaFree(host));
  TRY(cudaFree(device + 1));
  TRY(cudaFree(pinned));
  TRY(cudaFreeHost(device));
  TRY(cudaFree(device));
  TRY(cudaFree(device));
  TRY(cudaFree(nullptr));
}

void mappedMemory() {
  int *pinned, *mapped;
  unsigned flags = 0;
  TRY(cudaHostAlloc(&pinned, 128, cudaHostAllocWriteCombined));
  TRY(cudaHostAlloc(&mapped, 128, 64));
  TRY(cudaHostGetFlags(&flags, pinned));
  SHOW(flags);
  TRY(cudaHostGetDevicePointer(&mapped, pinned + 1, 0));
  SHOW(mapped - pinned);
  pinned[1] = 40;
  add<<<1, 1>>>(mapped, 2);
  cudaDeviceSynchronize();
  SHOW(pinned[1]);

  int* own = static_cast<int*>(aligned_alloc(4096, 8192));
  std::iota(own, own + 2048, 0);
  TRY(cudaHostGetDevicePointer(&mapped, own, 0));
  TRY(cudaHostRegister(own, 8192, cudaHostRegisterMapped));
  TRY(cudaHostRegister(own + 8, 64, 0));
  SHOW(typeOf(own + 5));
  TRY(cudaHostGetDevicePointer(&mapped, own + 4, 0));
  own[5] = 50;
  add<<<1, 2>>>(mapped, 100);
  add<<<1, 1>>>(own + 9, 1000);
  cudaDeviceSynchronize();
  SHOW(own[4] + own[5] + own[6] + own[9]);
  own[4] = 3;
  SHOW(valueAt(mapped));
  TRY(cudaMemset(own, 0, 8));
  cudaDeviceSynchronize();
  SHOW(own[1] + own[2]);
  TRY(cudaMemcpy(pinned, own, 8, cudaMemcpyDeviceToHost));
  TRY(cudaHostUnregister(own));
  TRY(cudaHostUnregister(own));
  TRY(cudaHostRegister(pinned, 8, 0));
}

void pitchedMemory() {
  std::vector<int> host(5 * 4 * 3), back(5 * 4 * 3, -1);
  std::iota(host.begin(), host.end(), 0);
  int* image;
  size_t pitch = 0;
  TRY(cudaMallocPitch(&image, &pitch, 20, 4));
  SHOW(pitch);
  TRY(cudaMemcpy2D(image, pitch, host.data(), 20, 20, 4, cudaMemcpyHostToDevice));
  TRY(cudaMemset2D(image + 1, pitch, 0, 8, 2));
  TRY(cudaMemcpy2D(back.data(), 24, image, pitch, 20, 4, cudaMemcpyDeviceToHost));
  SHOW(std::inner_product(back.begin(), back.end(), host.begin(), 0));
  TRY(cudaMemcpy2D(image, pitch, host.data(), 16, 20, 4, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy2D(image, pitch, host.data(), 20, 20, 5, cudaMemcpyHostToDevice));
  TRY(cudaMemset2D(image, 4, 0, 8, 2));
  TRY(cudaMemcpy2D(image, pitch, host.data(), 0, 20, 1, cudaMemcpyHostToDevice));
  TRY(cudaMemset2D(image, 0, 0, 8, 1));

  cudaPitchedPtr volume;
  TRY(cudaMalloc3D(&volume, make_cudaExtent(20, 4, 3)));
  SHOW(volume.pitch + volume.xsize * 1000 + volume.ysize * 100000);
  TRY(cudaMemset3D(volume, 1, make_cudaExtent(20, 4, 3)));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host.data(), 20, 5, 4);
  copy.srcPos = make_cudaPos(4, 1, 0);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(8, 0, 1);
  copy.extent = make_cudaExtent(12, 3, 2);
  copy.kind = cudaMemcpyHostToDevice;
  TRY(cudaMemcpy3D(&copy));
  TRY(cudaMemcpy2D(back.data(), 20, volume.ptr, volume.pitch, 20, 12, cudaMemcpyDeviceToHost));
  SHOW(std::inner_product(back.begin(), back.end(), host.begin(), 0LL));
  copy.extent.width = 24;
  TRY(cudaMemcpy3D(&copy));
  copy.extent = make_cudaExtent(12, 5, 2);
  TRY(cudaMemcpy3D(&copy));
}

void pools() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMemPool_t pool;
  unsigned long long value = 1 << 20;
  int* values;
  TRY(cudaDeviceGetDefaultMemPool(&pool, 0));
  TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  TRY(cudaMallocAsync(&values, 4096, stream));
  cudaMemsetAsync(values, 0, 4096, stream);
  add<<<1, 4, 0, stream>>>(values, 6);
  SHOW(valueAt(values + 3));
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value);
  SHOW(value);
  TRY(cudaFreeAsync(values, stream));
  cudaStreamSynchronize(stream);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value);
  SHOW(value);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value);
  SHOW(value);
  TRY(cudaMemPoolDestroy(pool));
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  TRY(cudaMemPoolCreate(&pool, &properties));
  TRY(cudaMallocFromPoolAsync(&values, 64, pool, stream));
  TRY(cudaFree(values));
  TRY(cudaMemPoolDestroy(pool));
}

void symbols() {
  int values[5] = {10, 20, 30, 40, 50}, *address;
  size_t bytes = 0;
  TRY(cudaMemcpyToSymbol(table, values, 8, 4));
  sumTable<<<1, 1>>>();
  TRY(cudaMemcpyFromSymbol(values, counter, 4));
  SHOW(values[0]);
  TRY(cudaMemcpyToSymbol(table, values, 20));
  TRY(cudaMemcpyToSymbol(table, values, 4, 16));
  TRY(cudaMemcpyToSymbol(values, values, 4));
  TRY(cudaMemcpyToSymbol("table", values, 4));
  TRY(cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost));
  TRY(cudaGetSymbolSize(&bytes, table));
  SHOW(bytes);
  TRY(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), counter));
  SHOW(valueAt(address) + 1000 * typeOf(address));
  TRY(cudaMemcpy(&counter, values, 4, cudaMemcpyHostToDevice));
  TRY(cudaMemcpyToSymbol(values, values, 0));
  TRY(cudaFree(address));
}

void launches() {
  int* values = deviceZeros(1024);
  TRY(add<<<1, 1025>>>(values, 1));
  TRY(add<<<0, 1>>>(values, 1));
  TRY(add<<<dim3(1, 65536), 1>>>(values, 1));
  TRY(add<<<1, dim3(1, 1, 65)>>>(values, 1));
  TRY(bounded<<<1, 128>>>(values));
  TRY(lastOfShared<<<1, 1, 65536>>>(values, 16384));
  TRY(cudaFuncSetAttribute(lastOfShared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  TRY(cudaFuncSetAttribute(lastOfShared, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
  TRY(lastOfShared<<<1, 1, 65536>>>(values, 16384));
  SHOW(valueAt(values));
  TRY(cudaFuncSetAttribute(add, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  TRY(cudaFuncSetCacheConfig(bounded, cudaFuncCachePreferL1));
  takeMixed<<<1, 1>>>(1, {20, 300}, 4000, values);
  SHOW(valueAt(values));

  add<<<0, 1>>>(values, 1);
  cudaDeviceSynchronize();
  SHOW(cudaPeekAtLastError() != cudaSuccess);
  SHOW(cudaGetLastError() != cudaSuccess);
  SHOW(cudaGetLastError());

  cudaFuncAttributes attributes;
  TRY(cudaFuncGetAttributes(&attributes, bounded));
  SHOW(attributes.maxThreadsPerBlock);
  SHOW(attributes.sharedSizeBytes);
  SHOW(attributes.maxDynamicSharedSizeBytes);
  SHOW(attributes.ptxVersion * 100 + attributes.binaryVersion);
  TRY(cudaFuncGetAttributes(&attributes, pools));
  int blocks = 0, threads = 0;
  size_t bytes = 0;
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 40000));
  SHOW(blocks);
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 60000));
  SHOW(blocks);
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 2048, 0));
  SHOW(blocks);
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 0, 0));
  TRY(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
  SHOW(threads);
  TRY(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, add, 2, 256));
  SHOW(bytes);

  void* arguments[] = {&values};
  TRY(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverseBlocks), 4, 1, arguments));
  SHOW(valueAt(values + 4));
  TRY(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverseBlocks), 100000, 1, arguments));
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config = {dim3(6), dim3(1), 0, nullptr, &attribute, 1};
  TRY(cudaLaunchKernelEx(&config, reverseBlocks, values));
  SHOW(valueAt(values + 6));

  say<<<1, 1>>>(1);
  printf("host, before the wait\n");
  cudaDeviceSynchronize();
  printf("host, after the wait\n");
}

void streamsAndEvents() {
  int* values = deviceZeros(32);
  cudaStream_t first, second, bad;
  int least = 0, greatest = 0, priority = 0;
  unsigned flags = 0;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  SHOW(least * 100 + greatest);
  TRY(cudaStreamCreateWithPriority(&first, cudaStreamNonBlocking, -100));
  TRY(cudaStreamCreate(&second));
  TRY(cudaStreamCreateWithFlags(&bad, 8));
  cudaStreamGetPriority(first, &priority);
  cudaStreamGetFlags(first, &flags);
  SHOW(priority * 10 + static_cast<int>(flags));
  cudaDeviceSynchronize();

  cudaEvent_t start, stop, untimed;
  float milliseconds = -1;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  TRY(cudaEventCreateWithFlags(&untimed, 64));
  TRY(cudaEventCreateWithFlags(&untimed, cudaEventInterprocess));
  TRY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  TRY(cudaEventElapsedTime(&milliseconds, start, stop));
  TRY(cudaEventQuery(start));
  TRY(cudaEventSynchronize(start));
  TRY(cudaStreamWaitEvent(second, start));
  cudaEventRecord(start, first);
  add<<<1, 32, 0, first>>>(values, 2);
  cudaEventRecord(untimed, first);
  cudaStreamWaitEvent(second, untimed);
  times<<<1, 32, 0, second>>>(values, 5);
  cudaEventRecord(stop, second);
  static int order = 0;
  cudaLaunchHostFunc(
      second, [](void* digit) { order = order * 10 + *static_cast<char*>(digit) - '0'; }, (void*)"1");
  cudaStreamAddCallback(
      second, [](cudaStream_t, cudaError_t error, void*) { order = order * 10 + 2 + error; }, nullptr, 0);
  TRY(cudaStreamSynchronize(second));
  TRY(cudaStreamQuery(second));
  SHOW(valueAt(values + 31) * 100 + order);
  TRY(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(milliseconds > 0);
  TRY(cudaEventElapsedTime(&milliseconds, start, untimed));
  TRY(cudaEventRecord(nullptr));
  TRY(add<<<1, 1, 0, cudaStreamPerThread>>>(values, 1));
  TRY(cudaStreamSynchronize(cudaStreamPerThread));
  TRY(cudaStreamDestroy(nullptr));
  TRY(cudaStreamDestroy(first));
  TRY(cudaEventDestroy(start));
}

void device() {
  int value = -1;
  size_t limit = 0, total = 0;
  cudaDeviceProp properties;
  TRY(cudaSetDevice(1));
  TRY(cudaGetDeviceProperties(&properties, 1));
  TRY(cudaGetDeviceProperties(&properties, 0));
  SHOW(properties.major * 10 + properties.minor);
  SHOW(properties.sharedMemPerBlock + properties.sharedMemPerBlockOptin + properties.sharedMemPerMultiprocessor);
  SHOW(properties.maxGridSize[0] - properties.maxThreadsDim[2] - properties.maxBlocksPerMultiProcessor);
  SHOW(properties.totalConstMem + properties.regsPerBlock + properties.maxTexture2D[1] + properties.warpSize);
  TRY(cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  SHOW(value);
  TRY(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(0), 0));
  TRY(cudaMemGetInfo(&limit, &total));
  SHOW(limit < total && total == properties.totalGlobalMem);
  TRY(cudaDeviceCanAccessPeer(&value, 0, 0));
  SHOW(value);
  TRY(cudaDeviceEnablePeerAccess(0, 0));
  TRY(cudaDeviceDisablePeerAccess(0));
  for (int kind : {cudaLimitStackSize, cudaLimitMallocHeapSize, cudaLimitMaxL2FetchGranularity}) {
    cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(kind));
    SHOW(limit);
  }
  TRY(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  cudaDeviceGetLimit(&limit, cudaLimitStackSize);
  SHOW(limit);
  TRY(cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(99)));
  unsigned flags = 0;
  TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  TRY(cudaSetDeviceFlags(3));
  cudaGetDeviceFlags(&flags);
  SHOW(flags);
  TRY(cudaProfilerStart());
  TRY(cudaProfilerStop());
  for (int code : {0, 1, 2, 9, 13, 21, 98, 101, 400, 700, 701, 710, 716, 719, 720, 5000})
    printf("%s: %s\n", cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));

  int* values = deviceZeros(1);
  TRY(cudaDeviceReset());
  SHOW(typeOf(values));
  cudaMemcpyFromSymbol(&value, counter, 4);
  SHOW(value);
}

int main() {
  plainMemory();
  mappedMemory();
  pitchedMemory();
  pools();
  symbols();
  launches();
  streamsAndEvents();
  device();
}
