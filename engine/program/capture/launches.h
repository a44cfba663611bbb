// Tells Warpdial of each launch of a kernel or a graph, and holds the program at those that Warpdial wants.
#pragma once

#include "engine/program/capture/libraries.h"

namespace warpdial::injection {

void setHoldsLaunches(bool holds);

/// Each driver call is given here, as it starts and as it ends. `runtimeCall` is the one that made it, or null.
void followLaunches(CUpti_CallbackId call, const CUpti_CallbackData& data, const char* runtimeCall);

/// After a module has been unloaded, its kernels' handles may be given to others.
void forgetKernels();

/// Whether anything was launched since this was last asked.
bool hasLaunchedSinceAsked();

/// Whether the driver refused a launch on this thread since this was last asked.
bool wasRefusedSinceAsked();

}  // namespace warpdial::injection
