// The options that name other kernels: `--compare KERNEL`, `--over kernel=a,b` and `--pin kernel=a`.
#pragma once

#include "app/session.h"
#include "engine/study/kernel_ranking.h"
#include "engine/study/pin.h"

namespace warpdial::app {

/// The target's request, for another kernel. `text` is "KERNEL", "FILE.cu" or "FILE.cu:KERNEL".
FileRequest counterpartRequest(const std::string& text, const FileRequest& target);

/// The kernels that "kernel=a,b" lists. None for any other text, as for a knob of that name with numbers for values.
std::vector<std::string> kernelsListedIn(std::string_view text);

struct SweptKernels {
  std::vector<std::string> names{};  ///< Empty where only knobs are swept.
  std::string reference{};           ///< That of --kernel, or else the first that is in the target's own file.
};
/// The kernels that --over names, or all of the file's for a bare "kernel".
SweptKernels sweptKernels(const Options& options);

/// Reads "KNOB" or "KNOB=A,B" for the first of the kernels that has that knob.
Axis parseSharedAxis(const std::vector<std::shared_ptr<const Manifest>>& kernels, std::string_view text);
/// The same for several of "KNOB=VALUE". `option` names them in errors.
AxisValues parseSharedValues(const std::vector<std::shared_ptr<const Manifest>>& kernels,
                             const std::vector<std::string>& assignments, std::string_view option);

/// A kernel with nothing given for its launch, which shows the knobs and arguments that it has.
std::shared_ptr<const Manifest> openBare(Session& session, FileRequest request);

struct PinnedRun {
  std::optional<Pin> pin{};
  std::vector<KernelRun> kernels{};  ///< Ranked, where the pin is another kernel: that and the present one.
};

/// Carries out --pin, for the present run. Fails where the pinned one has no timing.
PinnedRun pinnedRun(Session& session, const Result& result, const Measurement& measurement);

}  // namespace warpdial::app
