// The names and texts of errors. Programs print them, so they are CUDA's to the letter.
#include "engine/program/runtime/driver.h"

namespace warpdial::runtime {
namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* text;
};

#define WARPDIAL_ERROR(error, words) \
  ErrorText { .code = (error), .name = #error, .text = (words) }

/// Every error that this runtime gives, and those that programs often name themselves.
constexpr std::array kErrorTexts{
    WARPDIAL_ERROR(cudaSuccess, "no error"),
    WARPDIAL_ERROR(cudaErrorInvalidValue, "invalid argument"),
    WARPDIAL_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    WARPDIAL_ERROR(cudaErrorInitializationError, "initialization error"),
    WARPDIAL_ERROR(cudaErrorCudartUnloading, "driver shutting down"),
    WARPDIAL_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    WARPDIAL_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    WARPDIAL_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    WARPDIAL_ERROR(cudaErrorInvalidHostPointer, "invalid host pointer"),
    WARPDIAL_ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    WARPDIAL_ERROR(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    WARPDIAL_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    WARPDIAL_ERROR(cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"),
    WARPDIAL_ERROR(cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"),
    WARPDIAL_ERROR(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"),
    WARPDIAL_ERROR(cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable"),
    WARPDIAL_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    WARPDIAL_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    WARPDIAL_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    WARPDIAL_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    WARPDIAL_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
    WARPDIAL_ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    WARPDIAL_ERROR(cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices"),
    WARPDIAL_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    WARPDIAL_ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    WARPDIAL_ERROR(cudaErrorNotReady, "device not ready"),
    WARPDIAL_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    WARPDIAL_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    WARPDIAL_ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    WARPDIAL_ERROR(cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    WARPDIAL_ERROR(cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    WARPDIAL_ERROR(cudaErrorAssert, "device-side assert triggered"),
    WARPDIAL_ERROR(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    WARPDIAL_ERROR(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    WARPDIAL_ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
    WARPDIAL_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    WARPDIAL_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    WARPDIAL_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    WARPDIAL_ERROR(cudaErrorNotPermitted, "operation not permitted"),
    WARPDIAL_ERROR(cudaErrorNotSupported, "operation not supported"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureImplicit,
                   "operation would make the legacy stream depend on a capturing blocking stream"),
    WARPDIAL_ERROR(cudaErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    WARPDIAL_ERROR(cudaErrorStreamCaptureWrongThread,
                   "attempt to terminate a thread-local capture sequence from another thread"),
    WARPDIAL_ERROR(cudaErrorGraphExecUpdateFailure,
                   "the graph update was not performed because it included changes which violated constraints specific "
                   "to instantiated graph update"),
    WARPDIAL_ERROR(cudaErrorInvalidClusterSize, "a kernel launch error has occurred due to cluster misconfiguration"),
    WARPDIAL_ERROR(cudaErrorUnknown, "unknown error"),
};

constexpr std::array kDriverErrorTexts{
    WARPDIAL_ERROR(CUDA_SUCCESS, "no error"),
    WARPDIAL_ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    WARPDIAL_ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    WARPDIAL_ERROR(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    WARPDIAL_ERROR(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    WARPDIAL_ERROR(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    WARPDIAL_ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    WARPDIAL_ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    WARPDIAL_ERROR(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    WARPDIAL_ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    WARPDIAL_ERROR(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    WARPDIAL_ERROR(CUDA_ERROR_ASSERT, "device-side assert triggered"),
    WARPDIAL_ERROR(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    WARPDIAL_ERROR(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    WARPDIAL_ERROR(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
    WARPDIAL_ERROR(CUDA_ERROR_INVALID_CLUSTER_SIZE,
                   "a kernel launch error has occurred due to cluster misconfiguration"),
    WARPDIAL_ERROR(CUDA_ERROR_UNKNOWN, "unknown error"),
};

/// It has no words for a number that is not listed.
ErrorText driverTextOf(int code) {
  const auto* const found = std::ranges::find(kDriverErrorTexts, code, &ErrorText::code);
  if (found != kDriverErrorTexts.end()) return *found;
  return {.code = code, .name = nullptr, .text = nullptr};
}

CUresult handOverWords(const char* words, const char** result) {
  setIfGiven(result, words);
  return words == nullptr || result == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

ErrorText textOf(cudaError_t error) {
  const auto* const found = std::ranges::find(kErrorTexts, static_cast<int>(error), &ErrorText::code);
  if (found != kErrorTexts.end()) return *found;
  return {.code = error, .name = "unrecognized error code", .text = "unrecognized error code"};
}

}  // namespace

const char* driverErrorName(int code) { return driverTextOf(code).name; }

}  // namespace warpdial::runtime

CUresult cuGetErrorName(CUresult error, const char** name) {
  return warpdial::runtime::handOverWords(warpdial::runtime::driverTextOf(error).name, name);
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return warpdial::runtime::handOverWords(warpdial::runtime::driverTextOf(error).text, text);
}

const char* cudaGetErrorName(cudaError_t error) { return warpdial::runtime::textOf(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return warpdial::runtime::textOf(error).text; }
