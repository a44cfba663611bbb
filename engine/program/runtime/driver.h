// What the calls of the driver API share. They use the runtime's state, but leave its last error alone.
#pragma once

// The library exports what this header declares.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

/// Makes calls of the runtime under the name of the driver's function. The two number their errors alike.
inline CUresult throughRuntime(const std::function<cudaError_t()>& calls, const char* name = __builtin_FUNCTION()) {
  return static_cast<CUresult>(runAsDriver(name, calls));
}

/// As `query`, for a function of the driver.
template <typename Body>
CUresult driverCall(const Body& body, const char* name = __builtin_FUNCTION()) {
  return throughRuntime([&] { return query(body); }, name);
}

}  // namespace warpdial::runtime
