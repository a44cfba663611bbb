// From a user's file to a manifest, with nothing more to be said than which kernel.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// Reads the file. Its extension says whether it is PTX.
FileRequest requestFor(const std::string& path);

/// The request for another kernel of its file. What was said of the old kernel's launch is dropped, unless only the
/// template's arguments differ.
FileRequest withKernel(FileRequest request, const std::string& kernel);

/// "32, ceil(n / 8)" as three expressions. `what` names it in errors.
Extents parseExtents(std::string_view text, std::string_view what);

/// As for nvcc: -D, -I, -std, -arch, --use_fast_math and -maxrregcount. With `ownFolder`, the first include folder is
/// the file's, and is not among them.
std::vector<std::string> compilerOptionsOf(const Program& program, bool ownFolder);
void setCompilerOptions(Program& program, const std::vector<std::string>& words, bool ownFolder);

/// The kernels that the request's program defines, as far as can be told without compiling. Those that do nothing come
/// last.
std::vector<std::string> kernelsOf(const FileRequest& request);

/// Where something has to be guessed, guesses are traced until one stays in bounds, ends, and stores something.
std::shared_ptr<const Manifest> openFile(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                         const std::stop_token& stop = {});

/// Another kernel on the same data as `plan`. Its parameters are paired with the plan's by name, or else by position.
Plan counterpartOf(const Plan& plan, FileRequest other, Compiler& compiler, const std::stop_token& stop = {});

}  // namespace warpdial
