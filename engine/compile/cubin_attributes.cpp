#include "engine/compile/cubin_attributes.h"

#include "engine/compile/machine_code.h"

namespace warpdial {

std::vector<std::string_view> cubinAttributes(const CompiledKernel& kernel, CubinAttribute name) {
  struct Header {
    uint8_t format;
    CubinAttribute name;
    uint16_t bytes;
  };
  constexpr uint8_t kHasContents = 4;
  std::vector<std::string_view> found;
  std::string_view info = cubinSection(kernel.cubin, ".nv.info." + kernel.entryName);
  while (const auto header = takeFromCubin<Header>(info)) {
    std::string_view contents;
    if (header->format == kHasContents) contents = info.substr(0, header->bytes);
    info.remove_prefix(contents.size());
    if (header->name == name) found.push_back(contents);
  }
  return found;
}

}  // namespace warpdial
