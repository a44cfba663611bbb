// One launch of a program's run as an experiment, which can be opened and saved as any other.
#pragma once

#include "engine/program/program_run.h"
#include "engine/saved/saved.h"

namespace warpdial {

/// It has `file` where the kernel is CUDA C++ or PTX, and otherwise `kernel`. Fails for a launch that the run does not
/// have, or did not keep.
SavedExperiment experimentOfLaunch(std::shared_ptr<const ProgramRun> run, uint64_t index);

/// Of the first kept launch that has an error, or else of the slowest. Where none was kept it has only the run.
SavedExperiment experimentOfRun(std::shared_ptr<const ProgramRun> run);

/// False for a run that kept no launch. Only its table can be shown, and `adopt` fails for it.
inline bool hasExperiment(const SavedExperiment& saved) { return saved.file || saved.kernel; }

/// For --launch. With no index, or with the one that was saved, it is the experiment as it was saved.
SavedExperiment withChosenLaunch(SavedExperiment saved, std::optional<uint64_t> index, std::string_view fileName);

/// "launch 1 (sumAll) of the 2 that homework.cu made". `saved` must be of a run.
std::string describeChosenLaunch(const SavedExperiment& saved);

/// The user's open file, with any edits, on that launch's data. Absent where the kernel is of another file.
std::optional<FileRequest> withLaunch(FileRequest open, const SavedExperiment& launch);

}  // namespace warpdial
