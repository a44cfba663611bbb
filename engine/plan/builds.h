// Whose build of a user's file the figures are of. A manifest names one compiler, so a study never mixes the two.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// Whether there is a choice at all: it is a user's file of CUDA C++.
bool hasTwoBuilds(const Manifest& manifest);

/// A file is opened with NVRTC, whose many trial compiles are quick. Its manifest can then be given to nvcc.
FileRequest forNvrtc(FileRequest request);

/// The same manifest of a file, for that compiler.
std::shared_ptr<const Manifest> builtBy(const Manifest& manifest, CompilerKind compiler, std::string whyNotNvcc = {});

/// The manifest for nvcc, if nvcc's build at these settings serves wherever NVRTC's does. Otherwise it is for NVRTC,
/// and its program has the reason. `quick` is for NVRTC.
std::shared_ptr<const Manifest> preferNvcc(const std::shared_ptr<const Manifest>& quick, const Settings& settings,
                                           const Profile& profile, Compiler& compiler,
                                           const std::stop_token& stop = {});

/// False only for a saved experiment of nvcc's build that lacks the PTX of some of these values of the knob.
bool canBuildAlong(const Manifest& manifest, const Settings& settings, const Profile& profile, const Knob& knob);

/// The result that fixes are searched from. nvcc cannot build the edits of a saved experiment, so there it is NVRTC's.
Result resultToMend(const Result& result, Compiler& compiler, const std::stop_token& stop = {});

/// "nvcc 13.0's build, as saved", or "NVRTC 13.0's build, since no nvcc was found". Empty for a file of PTX.
std::string describeBuild(const Plan& plan);

}  // namespace warpdial
