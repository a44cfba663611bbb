// A buffer of any size that costs only the pages written to it.
#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "engine/experiment/experiment.h"

namespace warpdial::trace {

class LazyBuffer {
 public:
  explicit LazyBuffer(Buffer buffer) : buffer_(std::move(buffer)) {}

  // The range must lie inside the buffer.
  void read(uint64_t offset, std::span<std::byte> out) const;
  void write(uint64_t offset, std::span<const std::byte> in);

  uint64_t residentBytes() const { return pages_.size() * kPageBytes; }
  void forgetWrites() { pages_.clear(); }

 private:
  static constexpr uint64_t kPageBytes = 512;

  Buffer buffer_;
  std::unordered_map<uint64_t, std::array<std::byte, kPageBytes>> pages_;
};

}  // namespace warpdial::trace
