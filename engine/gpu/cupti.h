// Calls into CUPTI, NVIDIA's profiling library, which is loaded at run time.
#pragma once

#include <string>

#include "engine/base/error.h"
#include "engine/experiment/profile.h"

#if __has_include(<cupti_range_profiler.h>)
#define WARPDIAL_HAS_CUPTI
#endif

namespace warpdial {

#ifdef WARPDIAL_HAS_CUPTI
constexpr bool kHasCuptiHeaders = true;
#else
constexpr bool kHasCuptiHeaders = false;
#endif

/// Returns where it was found, and fails with the reason where it was not.
std::string loadCupti();

/// Fails for a GPU that is too old for the counters and the samples.
void requireProfiler(const Profile& gpu);

/// Calls a function that takes a pointer to its parameters. Fails, with what to do about it, where CUPTI is missing,
/// forbidden, or cannot serve this GPU.
void callCuptiAt(const char* name, void* parameters);

/// Returns the parameters, which hold the function's results.
template <typename Parameters>
Parameters callCupti(const char* name, Parameters parameters) {
  callCuptiAt(name, &parameters);
  return parameters;
}

[[noreturn]] void failWithoutCuptiHeaders();

/// CUPTI remembers where an unloaded module's code was, and gives it the samples of the kernel that takes its place.
/// Only a new process has a CUPTI that knows better, so a runner that catches this starts one and tries again.
class NeedsNewProcess : public Error {
 public:
  NeedsNewProcess() : Error("CUPTI has lost track of which kernel is where, so its samples cannot be used") {}
};

void noteModuleUnloaded();
/// Throws NeedsNewProcess if a module has been unloaded since this process first called CUPTI.
void checkCuptiKnowsModules();

}  // namespace warpdial
