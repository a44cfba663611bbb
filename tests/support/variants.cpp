// The settings at which each catalogue kernel is checked against its reference.
#include "tests/support/support.h"

namespace warpdial::testing {

std::vector<std::pair<std::string, Strings>> kernelVariants() {
  std::vector<std::pair<std::string, Strings>> variants{
      {"copy", {"n=10007"}},
      {"copy", {"n=10007", "width=1", "stride=3", "offset=5", "items=4"}},
      {"copy", {"n=10007", "width=2", "stride=32", "items=16"}},
      {"copy", {"n=10007", "width=8", "offset=32", "items=8"}},
      {"copy", {"n=100007", "width=16", "stride=2", "offset=1", "items=2"}},
      {"daxpy", {"n=3001"}},
      {"daxpy", {"n=3001", "doubles=2"}},
      {"transpose", {"n=75", "memory=global"}},
      {"transpose", {"n=150", "memory=global", "tile=128"}},
      {"transpose", {"n=75"}},
      {"transpose", {"n=75", "padding=1", "tile=16"}},
      {"transpose", {"n=75", "swizzle=on", "tile=64"}},
      {"transpose", {"n=75", "swizzle=on", "padding=3", "tile=8"}},
      {"transpose", {"n=75", "batch=8", "walk=down"}},
      {"transpose", {"n=75", "batch=1", "memory=global"}},
      {"stencil", {"n=3001", "radius=16"}},
      {"stencil", {"n=3001", "memory=global", "items=4"}},
      {"stencil", {"n=3003", "memory=readonly", "items=4", "radius=9", "weights=global"}},
      {"scatter", {"n=16384", "run=4"}},
      {"scatter", {"n=65536", "run=128"}},
      {"scatter", {"n=16384", "run=4096", "order=linear"}},
      {"banks", {"n=70", "stride=33", "padding=4"}},
      {"banks", {"n=70", "stride=33", "width=16", "swizzle=on", "padding=1"}},
      {"banks", {"n=70", "width=8", "broadcast=2"}},
      {"spill", {"n=70"}},
      {"spill", {"n=70", "words=128", "registers=24"}},
      {"spill", {"n=70", "words=4", "index=dynamic"}},
      {"divergence", {"n=300", "lanes=20", "paths=16", "work=8"}},
      {"divergence", {"n=300", "lanes=5", "mode=compute", "work=2"}},
      {"histogram", {"n=3001", "skew=30"}},
      {"histogram", {"n=3001", "memory=shared", "bins=1024"}},
      {"intensity", {"n=1024", "steps=128"}},
      {"streams", {"n=256", "chunks=1", "copies=off", "blocks=8"}},
      {"waves", {"n=20", "blocks=3"}},
      {"cache", {"n=100", "set=25165824"}},
      {"latency", {"n=3", "set=65536", "chains=4"}},
      {"rotate", {"n=45"}},
      {"rotate", {"n=45", "angle=75", "filter=nearest"}},
      {"rotate", {"n=45", "angle=20", "memory=texture"}},
      {"rotate", {"n=45", "angle=10", "memory=texture", "filter=nearest"}},
      {"stencil", {"n=3001", "radius=1", "memory=texture"}},
  };
  for (const std::string memory : {"global", "shared", "readonly", "texture"}) {
    for (const std::string weights : {"constant", "global"})
      variants.push_back({"stencil", {"n=3001", "memory=" + memory, "weights=" + weights}});
  }
  for (const std::string memory : {"global", "constant", "texture", "shared"})
    variants.push_back({"lookup", {"n=70", "distinct=5", "memory=" + memory}});
  for (const std::string method : {"interleaved", "strided", "sequential", "shuffle", "vector"})
    variants.push_back({"reduction", {"n=3003", "method=" + method}});
  return variants;
}

}  // namespace warpdial::testing
