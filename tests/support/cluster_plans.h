// Launches of the kernels in tests/data/clusters.cu.
#pragma once

#include "tests/support/support.h"

namespace warpdial::testing {

/// `source` is that file's path, or another's text. An empty `cluster` is not given.
inline FileRequest clusterRequest(const std::string& kernel, const std::string& grid, const std::string& cluster,
                                  const std::string& source = dataPath("clusters.cu")) {
  FileRequest request =
      requestOf(source, kernel, {"block=64", "grid=" + grid, "smem=0", "out=u32[64 * grid.x * grid.y * grid.z]:zeros"});
  if (!cluster.empty()) request.cluster = parseExtents(cluster, "cluster");
  return request;
}

}  // namespace warpdial::testing
