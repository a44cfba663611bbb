#include "engine/trace/lazy_buffer.h"

#include <cstring>

namespace warpdial::trace {

void LazyBuffer::read(uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const size_t count = std::min<uint64_t>(out.size(), kPageBytes - offset % kPageBytes);
    if (const auto page = pages_.find(offset / kPageBytes); page != pages_.end()) {
      std::memcpy(out.data(), &page->second[offset % kPageBytes], count);
    } else {
      buffer_.initialBytes(offset, out.first(count));
    }
    offset += count;
    out = out.subspan(count);
  }
}

void LazyBuffer::write(uint64_t offset, std::span<const std::byte> in) {
  while (!in.empty()) {
    const size_t count = std::min<uint64_t>(in.size(), kPageBytes - offset % kPageBytes);
    const auto [page, added] = pages_.try_emplace(offset / kPageBytes);
    if (added) buffer_.initialBytes(page->first * kPageBytes, page->second);
    std::memcpy(&page->second[offset % kPageBytes], in.data(), count);
    offset += count;
    in = in.subspan(count);
  }
}

}  // namespace warpdial::trace
