// What a kernel's name says of it, and how to write a long one.
#pragma once

#include <string>

namespace warpdial {

/// Whether it is one of Thrust's or CUB's, which the user cannot change.
bool isLibraryKernel(std::string_view name);

/// "DeviceReduceKernel<…>". The arguments of a library's template can fill a screen.
std::string briefKernelName(const std::string& name);

}  // namespace warpdial
