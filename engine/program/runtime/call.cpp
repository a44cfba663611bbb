#include "engine/program/runtime/call.h"

#include <unistd.h>

#include <ctime>
#include <mutex>
#include <set>

namespace warpdial::runtime {
namespace {

struct CallState {
  std::mutex mutex;
  cudaError_t fault = cudaSuccess;
  bool isFaultDelivered = false;
  std::string printed;
  std::string assertions;
  double hostMicroseconds = 0;
};

thread_local const char* callName = nullptr;
thread_local const char* driverCallName = nullptr;
thread_local cudaError_t lastError = cudaSuccess;
thread_local cudaError_t unseenRefusal = cudaSuccess;
thread_local double lastCallEnd = 0;

double threadMicroseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

/// Short stretches are left out, so that the time of a loop of launches is the same in every run.
void countHostTime(CallState& state) {
  constexpr double kShortestMicroseconds = 500;
  const double stretch = threadMicroseconds() - lastCallEnd;
  if (stretch >= kShortestMicroseconds) state.hostMicroseconds += stretch;
}

void reportFailure(const Failure& failure) {
  if (failure.why.empty()) return;
  const char* error = driverCallName == nullptr ? nullptr : driverErrorName(failure.code);
  if (error == nullptr) error = cudaGetErrorName(failure.code);
  report("failed-call", fmt::format("{} failed with {}: {}.", callName, error, failure.why));
}

/// The tracer prints a failed assertion as a kernel's last lines, and a GPU prints them to standard error.
void takeAssertions(CallState& state) {
  const size_t first = state.printed.find("] Assertion `");
  if (first == std::string::npos) return;
  const size_t start = state.printed.rfind('\n', first) + 1;
  state.assertions = state.printed.substr(start);
  state.printed.resize(start);
}

/// The driver's header turns cuMemAlloc into cuMemAlloc_v2. The result outlives the program, as a site's name must.
const char* withoutVersion(std::string_view name) {
  struct Names {
    std::mutex mutex;
    std::set<std::string> all;
  };
  auto& names = lasting<Names>();
  const std::scoped_lock lock(names.mutex);
  return names.all.emplace(name.substr(0, name.find('_'))).first->c_str();
}

/// A GPU's output is lost in the same way.
[[gnu::destructor]] void noteLostOutput() {
  if (!lasting<CallState>().printed.empty() && canAsk())
    note(
        "A kernel printed text that never appears, since the program ended without waiting for the GPU. Call "
        "cudaDeviceSynchronize() after the launch.");
}

cudaError_t handOverLastError() {
  if (lastError != cudaSuccess && lastError == unseenRefusal) markRefusalSeen();
  return lastError;
}

}  // namespace

void refuse(cudaError_t code, std::string why) { throw Failure{.code = code, .why = std::move(why)}; }

void require(bool condition, const char* otherwise) {
  if (!condition) refuse(cudaErrorInvalidValue, otherwise);
}

void check(protocol::Status status) {
  if (status != protocol::Status::Success) throw Failure{.code = static_cast<cudaError_t>(status)};
}

void checkDevice(int device) {
  if (device != 0)
    refuse(cudaErrorInvalidDevice, fmt::format("there is no device {}, as one GPU is simulated", device));
}

cudaError_t runCall(const char* name, CallBody body) {
  // As with CUDA, a child that was forked after the first call cannot use the GPU.
  if (!canAsk()) return lastError = cudaErrorInitializationError;
  auto& state = lasting<CallState>();
  const std::scoped_lock lock(state.mutex);
  if (state.isFaultDelivered && !body.survivesFault) return lastError = state.fault;

  countHostTime(state);
  const char* const outer = std::exchange(callName, driverCallName == nullptr ? name : driverCallName);
  cudaError_t result = cudaSuccess;
  try {
    body.run(body.closure);
  } catch (const Failure& failure) {
    reportFailure(failure);
    result = lastError = failure.code;
  }
  callName = outer;
  lastCallEnd = threadMicroseconds();
  return result;
}

cudaError_t runAsDriver(const char* name, const std::function<cudaError_t()>& calls) {
  const cudaError_t before = lastError;
  const char* const outer = std::exchange(driverCallName, withoutVersion(name));
  const cudaError_t result = calls();
  driverCallName = outer;
  lastError = before;
  return result;
}

const char* currentCall() { return callName; }

uint32_t currentSite() { return siteOf(callName == nullptr ? "" : callName); }

void report(const char* kind, std::string message) {
  ask(protocol::Report{.site = currentSite(), .kind = kind, .message = std::move(message)});
}

void lack(std::string what) {
  std::fflush(nullptr);
  ask(protocol::Lack{.site = currentSite(), .what = std::move(what)});
  _exit(2);
}

void runUnlocked(const std::function<void()>& code) {
  auto& mutex = lasting<CallState>().mutex;
  const char* const name = std::exchange(callName, nullptr);
  mutex.unlock();
  code();
  mutex.lock();
  callName = name;
}

void recordLaunch(const protocol::Outcome& outcome) {
  constexpr size_t kMostKeptBytes = 8 << 20;
  auto& state = lasting<CallState>();
  state.printed += outcome.bytes;
  if (state.printed.size() > kMostKeptBytes) deliverOutput();
  auto error = static_cast<cudaError_t>(outcome.status);
  if (protocol::isSticky(outcome.status)) {
    state.fault = error;
    if (error == cudaErrorAssert) takeAssertions(state);
  } else if (error != cudaSuccess) {
    if (CUDART_VERSION >= 13000 && error == cudaErrorInvalidConfiguration) error = cudaErrorInvalidValue;
    unseenRefusal = error;
    throw Failure{.code = error};
  }
}

cudaError_t fault() { return lasting<CallState>().fault; }

void forgetFault() {
  auto& state = lasting<CallState>();
  state.fault = cudaSuccess;
  state.isFaultDelivered = false;
}

void deliverOutput() {
  const std::string text = std::exchange(lasting<CallState>().printed, {});
  std::fwrite(text.data(), 1, text.size(), stdout);
  const std::string assertions = std::exchange(lasting<CallState>().assertions, {});
  std::fwrite(assertions.data(), 1, assertions.size(), stderr);
}

void deliverResults() {
  deliverOutput();
  auto& state = lasting<CallState>();
  if (state.fault == cudaSuccess) return;
  state.isFaultDelivered = true;
  throw Failure{.code = state.fault};
}

void markRefusalSeen() {
  if (std::exchange(unseenRefusal, cudaSuccess) != cudaSuccess) ask(protocol::ErrorWasSeen{});
}

double hostMicroseconds() { return lasting<CallState>().hostMicroseconds; }

}  // namespace warpdial::runtime

using namespace warpdial::runtime;

cudaError_t cudaPeekAtLastError() { return handOverLastError(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = handOverLastError();
  lastError = cudaSuccess;
  return error;
}
