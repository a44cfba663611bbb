// The arguments of a kernel's template: those that its launch shows, and guesses for the others.
#pragma once

#include "engine/propose/draft.h"

namespace warpdial::propose {

/// The instance with its template arguments. Later attempts, up to kTemplateAttempts, give other guesses.
Instance completed(const source::Unit& unit, Instance instance, size_t attempt);

}  // namespace warpdial::propose
