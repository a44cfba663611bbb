// Words for the calls that failed in a program on a real GPU, of which the driver gives only a code.
#pragma once

#include "engine/program/gpu_protocol.h"
#include "engine/program/run_log.h"

namespace warpdial {

Launch launchOf(const injection::LaunchShape& shape);

std::string describeRefusal(const injection::LaunchRefused& refusal, const std::string& kernel, const Profile& profile);

/// For a copy, a fill, an allocation or a release.
void addFailedCall(RunLog& log, uint32_t site, const std::string& function, const injection::CudaError& error);

FindingKind kindOfFault(const injection::CudaError& error);

}  // namespace warpdial
