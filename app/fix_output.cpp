#include "app/fix_output.h"

namespace warpdial::app {

std::string patchOf(const Fix& fix, const FileRequest& request) {
  std::string_view bytesOnDisk;
  if (request.original) bytesOnDisk = request.original->bytes;
  return fix::unifiedDiff(request.program.source, fix.insertions, request.program.fileName, bytesOnDisk);
}

Json fixJson(const Fix& fix, const FileRequest& request) {
  return {{"array", fix.array},
          {"kind", fix.kindName()},
          {"description", fix.description},
          {"lines", fix.lines},
          {"wavefronts_before", fix.wavefrontsBefore},
          {"wavefronts_after", fix.wavefrontsAfter},
          {"wavefronts_saved", fix.wavefrontsSaved()},
          {"bytes_added", fix.bytesAdded},
          {"occupancy_lost", fix.occupancyLost},
          {"dynamic_shared_bytes", fix.plan.launch().sharedBytes},
          {"output_unchanged", fix.keepsOutput},
          {"patch", patchOf(fix, request)}};
}

}  // namespace warpdial::app
