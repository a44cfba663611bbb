#include "engine/program/capture/process_map.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <fstream>
#include <span>

namespace warpdial::injection {
namespace {

std::string executablePath() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

/// Those that lie between the program's call and this library's callback.
bool isGoBetween(const std::string& object) {
  const std::string name = std::filesystem::path(object).filename();
  return name.empty() || name.starts_with("libcuda.") || name.starts_with("libcupti.") ||
         name.starts_with("libwarpdial-capture.");
}

}  // namespace

StackFrame placeOf(const void* address) {
  // dladdr would also search the file's symbols, of which PyTorch has a million.
  const auto visit = [](dl_phdr_info* file, size_t /*size*/, void* wanted) {
    StackFrame& place = *static_cast<StackFrame*>(wanted);
    const uint64_t offset = place.offset - file->dlpi_addr;
    for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      place = {.object = file->dlpi_name, .offset = offset};
      return 1;
    }
    return 0;
  };
  StackFrame place{.offset = reinterpret_cast<uint64_t>(address)};
  if (dl_iterate_phdr(visit, &place) == 0) return {};
  if (place.object.empty()) place.object = executablePath();
  std::error_code ignored;
  place.object = std::filesystem::absolute(place.object, ignored);
  return place;
}

std::vector<Allocation> listMappings() {
  std::vector<Allocation> mappings;
  std::ifstream file("/proc/self/maps");
  for (std::string line; std::getline(file, line);) {
    char* dash = nullptr;
    const uint64_t start = std::strtoull(line.c_str(), &dash, 16);
    const uint64_t end = std::strtoull(dash + 1, nullptr, 16);
    if (mappings.empty() || mappings.back().end() != start) mappings.push_back({.address = start});
    mappings.back().bytes += end - start;
  }
  return mappings;
}

bool isPython() {
  static const bool found = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr;
  return found;
}

uint32_t siteOfCall(const Turn& turn, const std::string& function) {
  constexpr int kMostFrames = 48;
  constexpr size_t kMostSites = 10'000;
  static auto* const sites = new std::map<std::pair<std::string, std::vector<void*>>, uint32_t>;

  std::vector<void*> returns;
  // A script's frames are the interpreter's, and have none of its lines.
  if (!isPython() && sites->size() < kMostSites) {
    returns.resize(kMostFrames);
    returns.resize(backtrace(returns.data(), kMostFrames));
  }
  const auto [known, isNew] = sites->try_emplace({function, returns}, sites->size() + 1);
  if (!isNew) return known->second;
  // With a default stream for each thread, "cudaMemcpy" is called as "cudaMemcpy_ptds", and others end in "_ptsz".
  CallSite site{.function = function.substr(0, function.find("_pt"))};
  for (const void* address : returns) {
    if (StackFrame frame = placeOf(address); !isGoBetween(frame.object)) site.frames.push_back(std::move(frame));
  }
  tell(turn, AddSite{.site = std::move(site)});
  return known->second;
}

}  // namespace warpdial::injection
