#include "engine/program/runtime/host_arrays.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <fstream>

#include "engine/program/runtime/call.h"
#include "engine/program/runtime/heap_blocks.h"

namespace warpdial::runtime {
namespace {

/// Visits as many of the records as the file has.
template <typename Record, typename Visit>
void forEachRecord(uint64_t offset, uint64_t count, Visit visit) {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  Record record{};
  for (uint64_t i = 0; i < count && file.read(reinterpret_cast<char*>(&record), sizeof record); ++i) visit(record);
}

/// From the executable's table of symbols. A stripped one has none.
struct GlobalVariables {
  std::map<uint64_t, uint64_t> ends;  ///< By their starts.

  GlobalVariables() {
    link_map* executable = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&executable));
    const auto addSymbol = [&](const Elf64_Sym& symbol) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) return;
      const uint64_t start = executable->l_addr + symbol.st_value;
      ends[start] = std::max(ends[start], start + symbol.st_size);
    };
    const auto addSection = [&](const Elf64_Shdr& section) {
      if (section.sh_type == SHT_SYMTAB)
        forEachRecord<Elf64_Sym>(section.sh_offset, section.sh_size / sizeof(Elf64_Sym), addSymbol);
    };
    forEachRecord<Elf64_Ehdr>(
        0, 1, [&](const Elf64_Ehdr& header) { forEachRecord<Elf64_Shdr>(header.e_shoff, header.e_shnum, addSection); });
  }
};

}  // namespace

std::optional<uint64_t> hostArrayBytes(uint64_t address) {
  if (const auto bytes = heapBlockBytes(address)) return bytes;
  const auto& ends = lasting<GlobalVariables>().ends;
  const auto after = ends.upper_bound(address);
  if (after == ends.begin() || std::prev(after)->second <= address) return std::nullopt;
  return std::prev(after)->second - address;
}

std::optional<uint64_t> stackFrameBytes(uint64_t address) {
  struct Search {
    uint64_t address = 0;
    std::optional<uint64_t> bytes{};
  } search{.address = address};
  if (address < addressOf(__builtin_frame_address(0))) return std::nullopt;
  const auto visit = [](_Unwind_Context* context, void* data) {
    auto& [wanted, bytes] = *static_cast<Search*>(data);
    const uint64_t frameEnd = _Unwind_GetCFA(context);
    if (frameEnd <= wanted) return _URC_NO_REASON;
    bytes = frameEnd - wanted;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.bytes;
}

bool isMapped(uint64_t address, uint64_t bytes) {
  const uint64_t skipped = address % getpagesize();
  return address + bytes >= address && msync(pointerTo(address - skipped), bytes + skipped, MS_ASYNC) == 0;
}

}  // namespace warpdial::runtime
