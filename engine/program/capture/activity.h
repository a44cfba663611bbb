// The times that the GPU itself takes of kernels, copies and fills, from CUPTI's activity records.
#pragma once

#include "engine/program/capture/libraries.h"

namespace warpdial::injection {

/// From now on, finished work is sent several times a second, and at exit. Throws a std::runtime_error.
void startTiming();

enum class Flush : uint8_t { Finished, Everything };
/// The caller must not have the turn.
void sendFinishedWork(Flush flush);

/// The work of a call is kept back from its start until Warpdial has been told of it.
void keepBack(uint32_t correlation);
void release(uint32_t correlation);

void noteDefaultStream(CUcontext context);
/// The copies on that stream are this library's, and not the program's.
void ignoreStream(CUstream stream);

}  // namespace warpdial::injection
