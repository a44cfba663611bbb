#include "engine/platform/mapped_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace warpdial {
namespace {

/// A process may have only some 65,000 mappings, so less than this comes from the heap.
constexpr uint64_t kLeastMappedBytes = 64 << 10;

std::byte* map(uint64_t bytes, int flags, int descriptor, uint64_t offset) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, descriptor, static_cast<off_t>(offset));
  if (start == MAP_FAILED) fail("this machine cannot give {} of memory: {}", formatBytes(bytes), std::strerror(errno));
  return static_cast<std::byte*>(start);
}

}  // namespace

MemoryFile::MemoryFile(uint64_t bytes) : descriptor_(memfd_create("warpdial", MFD_CLOEXEC)) {
  if (descriptor_ >= 0 && ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0) return;
  const int error = errno;
  close(descriptor_);
  fail("cannot make memory to share with the program: {}", std::strerror(error));
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_); }

MappedMemory::MappedMemory(uint64_t bytes) {
  if (bytes < kLeastMappedBytes) {
    const auto owner = std::make_shared<std::vector<std::byte>>(bytes);
    data_ = {owner, owner->data()};
    return;
  }
  data_ = {map(bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
           [bytes](std::byte* start) { munmap(start, bytes); }};
}

MappedMemory::MappedMemory(const MemoryFile& file, uint64_t offset, uint64_t bytes)
    : data_(map(bytes, MAP_SHARED, file.descriptor(), offset), [bytes](std::byte* start) {
        madvise(start, bytes, MADV_REMOVE);
        munmap(start, bytes);
      }) {}

uint64_t physicalMemoryBytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace warpdial
