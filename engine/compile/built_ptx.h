// The PTX that a whole program was built with. A Program keeps it beside its source, and is then not compiled again.
#pragma once

#include "engine/experiment/program.h"

namespace warpdial {

/// The name, in such PTX's `.file`, of the file that the kernel's lines are in. `header` is a key of the program's
/// headers, or empty for its source.
std::string builtFileName(const Program& program, const std::string& header);
/// The other way: the header that this PTX names so.
std::string headerNamedIn(std::string_view ptx, const Program& program);

/// Sets the hashes of `ptx`, and adds it. It serves until the program's text or options change.
void addBuiltPtx(Program& program, SavedPtx ptx);

/// That of Program::kernel, for this architecture or an earlier one. Null if there is none.
const SavedPtx* findBuiltPtx(const Program& program, int architecture);

}  // namespace warpdial
