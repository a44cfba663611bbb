// What every runtime call shares: the lock, its place in the program, its error, and a kernel's fault.
#pragma once

// The library exports what these headers declare.
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <fmt/format.h>

#include <functional>

#include "engine/program/runtime/connection.h"

/// For a function that no public header declares.
#define WARPDIAL_EXPORT __attribute__((visibility("default")))

namespace warpdial::runtime {

/// Ends a call with that error.
struct Failure {
  cudaError_t code = cudaErrorInvalidValue;
  std::string why{};  ///< For the finding. Empty where there is one already.
};

[[noreturn]] void refuse(cudaError_t code, std::string why);

/// Fails with cudaErrorInvalidValue.
void require(bool condition, const char* otherwise);

/// Fails where the GPU has refused, and so has made the finding.
void check(protocol::Status status);

template <typename Value>
Value& given(Value* pointer) {
  require(pointer != nullptr, "a pointer that it needs is null");
  return *pointer;
}

template <typename Value>
void setIfGiven(Value* pointer, const std::type_identity_t<Value>& value) {
  if (pointer != nullptr) *pointer = value;
}

template <typename Value>
std::span<Value> listOf(Value* first, size_t count) {
  require(first != nullptr || count == 0, "a list that is not empty is null");
  return {first, count};
}

/// Fails for any but the one GPU.
void checkDevice(int device);

struct CallBody {
  void (*run)(const void*) = nullptr;
  const void* closure = nullptr;
  bool survivesFault = false;
};
cudaError_t runCall(const char* name, CallBody body);

/// Runs the body of a CUDA function, one thread at a time. A Failure becomes its result, and the thread's last error.
template <typename Body>
cudaError_t call(const Body& body, const char* name = __builtin_FUNCTION(), bool survivesFault = false) {
  const auto run = [](const void* closure) { (*static_cast<const Body*>(closure))(); };
  return runCall(name, {.run = run, .closure = &body, .survivesFault = survivesFault});
}

/// The same, for a function that still works after a kernel's fault.
template <typename Body>
cudaError_t query(const Body& body, const char* name = __builtin_FUNCTION()) {
  return call(body, name, true);
}

/// The calls that `calls` makes go by that name in findings, and do not change the thread's last error.
cudaError_t runAsDriver(const char* name, const std::function<cudaError_t()>& calls);

/// "CUDA_ERROR_INVALID_VALUE", or null for a number that the stand-in does not know.
const char* driverErrorName(int code);

/// The name of the call that this thread is in, or null.
const char* currentCall();
uint32_t currentSite();

/// Makes a finding at the current call.
void report(const char* kind, std::string message);

/// Stops the program, which needs something that Warpdial does not have.
[[noreturn]] void lack(std::string what);

/// Runs the program's own code from inside a call, while other threads may make theirs.
void runUnlocked(const std::function<void()>& code);

/// Keeps what a launch printed, and its fault, for the next call that waits for the GPU. Fails if it was refused.
void recordLaunch(const protocol::Outcome& outcome);

/// A kernel's fault, whether or not the program has been told. No work runs after one.
cudaError_t fault();
void forgetFault();

/// Prints what kernels have printed.
void deliverOutput();

/// What a call that waits for the GPU does: it delivers the output, and fails if a kernel has.
void deliverResults();

/// The program is being handed the error of a refused launch.
void markRefusalSeen();

/// How long the program's own code has computed between calls, counting only long stretches.
double hostMicroseconds();

inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline char* pointerTo(uint64_t address) { return reinterpret_cast<char*>(address); }

}  // namespace warpdial::runtime
