// A fix is traced in one kernel. These tell where it could break the others of the file.
#pragma once

#include "engine/source/unit.h"

namespace warpdial::fix {

/// Whether another kernel, through a function, a macro or an array that it shares, would get some of the edits but not
/// all. `edited` are the places of tokens in the source.
bool splitsOtherKernel(const source::Unit& unit, const source::Declaration& kernel, const std::set<size_t>& edited);

/// Whether the file launches the template with arguments that give this extent of one of its arrays different values.
bool variesByInstance(const source::Unit& unit, const source::Declaration& kernel, source::Tokens extent);

}  // namespace warpdial::fix
