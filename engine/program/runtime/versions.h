// How the runtime's interface differs between CUDA 12 and 13.
#pragma once

#include "engine/program/runtime/call.h"

// CUDA 13 gave a function's plain name to what CUDA 12 calls a later version of it. older_calls.cpp has the earlier.
#if CUDART_VERSION >= 13000
#define WARPDIAL_LATEST(name, version) name
#else
#define WARPDIAL_LATEST(name, version) name##version
#endif

#if CUDART_VERSION < 12030
using cudaGraphEdgeData = uint64_t;
#endif

// What not every version's header declares. An earlier one than the program's may have built this library.
// NOLINTBEGIN(readability-redundant-declaration, readability-named-parameter)
#pragma GCC visibility push(default)
extern "C" {
cudaError_t __cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);
cudaError_t cudaStreamGetDevice(cudaStream_t, int*);
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t, cudaGraph_t, const cudaGraphNode_t*, const cudaGraphEdgeData*,
                                          size_t, cudaStreamCaptureMode);
#if CUDART_VERSION < 13000
cudaError_t cudaEventElapsedTime_v2(float*, cudaEvent_t, cudaEvent_t);
cudaError_t cudaMemAdvise_v2(const void*, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaMemPrefetchAsync_v2(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t);
cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*, cudaGraph_t*,
                                        const cudaGraphNode_t**, const cudaGraphEdgeData**, size_t*);
cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t, cudaGraphNode_t*, const cudaGraphEdgeData*, size_t,
                                                   unsigned);
cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, cudaGraphNode_t*, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t, cudaGraphNode_t*, cudaGraphEdgeData*, size_t*);
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const cudaGraphNode_t*, const cudaGraphNode_t*,
                                        const cudaGraphEdgeData*, size_t);
cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t, const cudaGraphNode_t*, const cudaGraphNode_t*,
                                           const cudaGraphEdgeData*, size_t);
#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*, const cudaGraphEdgeData*, size_t,
                                cudaGraphNodeParams*);
#endif
#endif
}
#pragma GCC visibility pop
// NOLINTEND(readability-redundant-declaration, readability-named-parameter)
