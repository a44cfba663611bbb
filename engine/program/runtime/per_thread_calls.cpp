// With nvcc's `--default-stream per-thread`, a program calls these names, under which stream 0 is the thread's own.
#include "engine/program/runtime/streams.h"
#include "engine/program/runtime/versions.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace warpdial::runtime {
namespace {

template <auto kFunction, typename... Arguments>
cudaError_t withOwnStream(Arguments... arguments) {
  const bool before = std::exchange(usesPerThreadStream(), true);
  const cudaError_t result = kFunction(arguments...);
  usesPerThreadStream() = before;
  return result;
}

}  // namespace
}  // namespace warpdial::runtime

// The loader asks an indirect function for the address to use, so no list of parameters has to be repeated here. It
// may ask before a sanitiser is ready.
#define WARPDIAL_PER_THREAD(name, suffix)                                                        \
  extern "C" __attribute__((no_sanitize("address", "thread"))) decltype(&(name)) find_##name() { \
    return warpdial::runtime::withOwnStream<name>;                                               \
  }                                                                                              \
  extern "C" WARPDIAL_EXPORT decltype(name) name##suffix __attribute__((ifunc("find_" #name)));

WARPDIAL_PER_THREAD(cudaMemcpy, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy2D, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy2DFromArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy2DToArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy3D, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpy3DPeer, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpyArrayToArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpyFromArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpyToArray, _ptds)
WARPDIAL_PER_THREAD(cudaMemcpyToSymbol, _ptds)
WARPDIAL_PER_THREAD(cudaMemset, _ptds)
WARPDIAL_PER_THREAD(cudaMemset2D, _ptds)
WARPDIAL_PER_THREAD(cudaMemset3D, _ptds)
WARPDIAL_PER_THREAD(cudaEventRecord, _ptsz)
WARPDIAL_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
WARPDIAL_PER_THREAD(cudaFreeAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz)
WARPDIAL_PER_THREAD(cudaGraphLaunch, _ptsz)
WARPDIAL_PER_THREAD(cudaGraphUpload, _ptsz)
WARPDIAL_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
WARPDIAL_PER_THREAD(cudaLaunchHostFunc, _ptsz)
WARPDIAL_PER_THREAD(cudaLaunchKernel, _ptsz)
WARPDIAL_PER_THREAD(cudaLaunchKernelExC, _ptsz)
WARPDIAL_PER_THREAD(cudaMallocAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpyAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpyToArrayAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemset2DAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemset3DAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaMemsetAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamAddCallback, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamBeginCapture, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamCopyAttributes, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamEndCapture, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetAttribute, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetDevice, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetFlags, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetId, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetPriority, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamIsCapturing, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamQuery, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamSetAttribute, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamSynchronize, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamWaitEvent, _ptsz)
WARPDIAL_PER_THREAD(__cudaLaunchKernel, _ptsz)
WARPDIAL_PER_THREAD(cudaMemPrefetchAsync, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
#if CUDART_VERSION >= 13000
WARPDIAL_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
#else
WARPDIAL_PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz)
WARPDIAL_PER_THREAD(cudaStreamUpdateCaptureDependencies_v2, _ptsz)
WARPDIAL_PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz)
#endif
