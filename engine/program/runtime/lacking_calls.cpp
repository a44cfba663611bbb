// Calls that Warpdial lacks, but that programs often link and seldom make. Each stops the program only if it is made.
#include "engine/program/runtime/call.h"

// The label gives the function its name in the library, whatever parameters CUDA's header declares for that name.
#define WARPDIAL_LACKING(name)                                                      \
  extern "C" WARPDIAL_EXPORT cudaError_t lacking_##name() __asm__(#name);           \
  cudaError_t lacking_##name() {                                                    \
    return warpdial::runtime::query([] { warpdial::runtime::lack(#name); }, #name); \
  }

WARPDIAL_LACKING(cudaIpcGetEventHandle)
WARPDIAL_LACKING(cudaIpcOpenEventHandle)
WARPDIAL_LACKING(cudaIpcGetMemHandle)
WARPDIAL_LACKING(cudaIpcOpenMemHandle)
WARPDIAL_LACKING(cudaIpcCloseMemHandle)
WARPDIAL_LACKING(cudaMemPoolExportToShareableHandle)
WARPDIAL_LACKING(cudaMemPoolImportFromShareableHandle)
WARPDIAL_LACKING(cudaMemPoolExportPointer)
WARPDIAL_LACKING(cudaMemPoolImportPointer)
WARPDIAL_LACKING(cudaMallocMipmappedArray)
WARPDIAL_LACKING(cudaFreeMipmappedArray)
WARPDIAL_LACKING(cudaGetMipmappedArrayLevel)
WARPDIAL_LACKING(cudaGetTextureObjectResourceViewDesc)
WARPDIAL_LACKING(cudaMemRangeGetAttribute)
WARPDIAL_LACKING(cudaMemRangeGetAttributes)
WARPDIAL_LACKING(cudaGraphConditionalHandleCreate)
WARPDIAL_LACKING(cudaGraphKernelNodeGetAttribute)
WARPDIAL_LACKING(cudaGraphKernelNodeSetAttribute)
WARPDIAL_LACKING(cudaGraphDebugDotPrint)
WARPDIAL_LACKING(cudaDeviceGetGraphMemAttribute)
WARPDIAL_LACKING(cudaDeviceSetGraphMemAttribute)
WARPDIAL_LACKING(cudaGetFuncBySymbol)
WARPDIAL_LACKING(cudaGetExportTable)
WARPDIAL_LACKING(cudaGraphicsGLRegisterBuffer)
WARPDIAL_LACKING(cudaGraphicsGLRegisterImage)
WARPDIAL_LACKING(cudaGraphicsUnregisterResource)
WARPDIAL_LACKING(cudaGraphicsResourceSetMapFlags)
WARPDIAL_LACKING(cudaGraphicsMapResources)
WARPDIAL_LACKING(cudaGraphicsUnmapResources)
WARPDIAL_LACKING(cudaGraphicsResourceGetMappedPointer)
WARPDIAL_LACKING(cudaGraphicsSubResourceGetMappedArray)
