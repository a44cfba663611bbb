// Launches that use the copy engine, for the tests with a GPU and those without.
#pragma once

#include "tests/support/support.h"

namespace warpdial::testing {

/// Of a kernel of tests/data/bulk_copies.cu, in one block of 32 threads unless `given` says otherwise.
Plan planBulkKernel(const std::string& kernel, const Strings& given, const Profile& profile = defaultProfile());

/// Each loads the box of 32 by 8 at (-4, 6) of a[12][40], with a swizzle of 128, through a map that is somewhere else.
std::vector<std::pair<std::string, Strings>> launchesOfOneBox();

/// One load, store or reduction, drawn from all that the copy engine can do. Its buffer `data` ends with the tensor,
/// and then shared memory.
Plan planRandomCopy(uint64_t seed, const Profile& profile = defaultProfile());

}  // namespace warpdial::testing
