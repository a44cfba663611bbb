// A saved program names none of the folders of the machine that saved it.
#pragma once

#include "engine/experiment/program.h"

namespace warpdial {

/// With its headers under "/project", unless an include needs the paths as they are. Its text's hash then changes.
Program withoutUsersPaths(Program program);

}  // namespace warpdial
