// The library's entry, which the driver calls as it starts, and the callback that then sees every call to CUDA.
#include <dlfcn.h>

#include <atomic>

#include "engine/program/capture/activity.h"
#include "engine/program/capture/launches.h"
#include "engine/program/capture/loaded_code.h"
#include "engine/program/capture/process_map.h"
#include "engine/program/capture/tensor_maps.h"

namespace warpdial::injection {
namespace {

/// A crash loses the times that were not yet sent, so they are sent as soon as the program has waited for them. That
/// adds some 80 µs to a wait, which a program may be timing, so later waits are left to the periodic sending.
constexpr int kWaitsThatSend = 16;

thread_local bool isInCallback = false;
thread_local const char* presentRuntimeCall = nullptr;

std::atomic<int> waitsThatSent = 0;
std::atomic<bool> faultWasTold = false;

bool mentions(std::string_view name, std::string_view word) { return name.find(word) != std::string_view::npos; }

int resultOf(const CUpti_CallbackData& data) { return *static_cast<const int*>(data.functionReturnValue); }

void tellFailure(const char* function, int code) {
  const Turn turn = takeTurn();
  const uint32_t site = siteOfCall(turn, function);
  tell(turn, CallFailed{.site = site, .error = describeError(code)});
}

void tellFault(const char* function, int code) {
  if (!isKernelFault(code) || faultWasTold.exchange(true)) return;
  sendFinishedWork(Flush::Everything);
  tellFailure(function, code);
}

void onDriverCall(CUpti_CallbackId call, const CUpti_CallbackData& data) {
  thread_local uint32_t knownContext = 0;
  const std::string_view name = data.functionName;
  const bool queuesWork = mentions(name, "Launch") || name.starts_with("cuMemcpy") || name.starts_with("cuMemset");
  if (queuesWork && std::exchange(knownContext, data.contextUid) != data.contextUid) noteDefaultStream(data.context);
  followLaunches(call, data, presentRuntimeCall);
  followTensorMaps(call, data);
  if (data.callbackSite == CUPTI_API_ENTER) return;
  if (const int result = resultOf(data); result != CUDA_SUCCESS) {
    tellFault(presentRuntimeCall == nullptr ? data.functionName : presentRuntimeCall, result);
    return;
  }
  if (followCode(call, data.functionParams)) forgetKernels();
  const bool hasWaited = mentions(name, "Synchronize") || name == "cuMemcpyDtoH_v2";
  if (hasWaited && waitsThatSent < kWaitsThatSend && hasLaunchedSinceAsked()) {
    ++waitsThatSent;
    sendFinishedWork(Flush::Finished);
  }
}

void onFailedLaunch(const CUpti_CallbackData& data, bool driverRefused) {
  const std::string_view name = data.functionName;
  const Turn turn = takeTurn();
  if (!driverRefused) {
    const uint32_t site = siteOfCall(turn, data.functionName);
    tell(turn, LaunchRefused{.kernel = data.symbolName == nullptr ? "" : data.symbolName,
                             .site = site,
                             .error = describeError(resultOf(data))});
  }
  // `<<<>>>` drops the call's result. The other ways to launch hand it to the program.
  if (mentions(name, "KernelEx") || mentions(name, "Cooperative")) tell(turn, ErrorWasSeen());
}

/// Libraries try calls that they expect to fail, so only these few are reported.
bool isWorthTelling(std::string_view name) {
  return name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset") || name.starts_with("cudaMalloc") ||
         name.starts_with("cudaFree");
}

void onRuntimeCall(const CUpti_CallbackData& data) {
  const std::string_view name = data.functionName;
  const bool driverRefused = wasRefusedSinceAsked();
  presentRuntimeCall = data.callbackSite == CUPTI_API_ENTER ? data.functionName : nullptr;
  const bool launches = mentions(name, "cudaLaunch") && mentions(name, "Kernel");
  const bool asksForError = name == "cudaGetLastError" || name == "cudaPeekAtLastError";
  // Not every call of the runtime gives an error code.
  if (data.callbackSite == CUPTI_API_ENTER || !(launches || asksForError || isWorthTelling(name))) return;
  const int result = resultOf(data);
  if (result == cudaSuccess || result == cudaErrorCudartUnloading) return;
  if (isKernelFault(result)) {
    tellFault(data.functionName, result);
  } else if (launches) {
    onFailedLaunch(data, driverRefused);
  } else if (asksForError) {
    tell(takeTurn(), ErrorWasSeen());
  } else {
    tellFailure(data.functionName, result);
  }
}

void onCall(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId call, const void* given) {
  if (!isConnected() || std::exchange(isInCallback, true)) return;
  try {
    const auto& data = *static_cast<const CUpti_CallbackData*>(given);
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) onDriverCall(call, data);
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) onRuntimeCall(data);
  } catch (const std::exception& error) {
    tell(takeTurn(), CannotWatch{.why = error.what()});
    disconnect();
  }
  isInCallback = false;
}

void startWatching() {
  const Turn turn = takeTurn();
  try {
    const bool hasTorch = dlopen("libc10_cuda.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
    tell(turn, Hello{.poolsMemory = hasTorch || isPython()});
    const auto welcome = protocol::decode<Welcome>(receiveBytes(turn));
    setHoldsLaunches(welcome.holds);
    loadLibraries(welcome.cupti);
    CUpti_SubscriberHandle subscriber = nullptr;
    checkCupti(api().cuptiSubscribe(&subscriber, onCall, nullptr), "cuptiSubscribe");
    for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
      checkCupti(api().cuptiEnableDomain(1, subscriber, domain), "cuptiEnableDomain");
    startTiming();
  } catch (const std::exception& error) {
    tell(turn, CannotWatch{.why = error.what()});
    disconnect();
  }
}

}  // namespace
}  // namespace warpdial::injection

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (warpdial::injection::connectToWarpdial()) warpdial::injection::startWatching();
  });
  return 1;
}
