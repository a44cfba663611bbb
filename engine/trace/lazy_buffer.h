// A buffer of any size that costs only the pages that are made. Several threads may use one at once.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "engine/experiment/buffer.h"

namespace warpdial::trace {

/// Memory for pages, for one thread. What it has once had, it keeps for use again.
class PageArena {
 public:
  std::byte* take(size_t bytes);
  uint64_t usedBytes() const { return usedBytes_; }
  void reset() { usedBytes_ = 0; }

 private:
  static constexpr size_t kSlabBytes = 1 << 18;
  struct alignas(64) Slab {
    std::array<std::byte, kSlabBytes> bytes;
  };

  std::vector<std::unique_ptr<Slab>> slabs_;
  uint64_t usedBytes_ = 0;
};

/// Offsets reach 2⁴¹ bytes either way, so that a buffer of guessed size can be touched anywhere.
class LazyBuffer {
 public:
  static constexpr uint64_t kPageBytes = 512;
  static constexpr uint64_t kReach = uint64_t{1} << 41;

  explicit LazyBuffer(Buffer buffer);

  const Buffer& buffer() const { return buffer_; }

  bool isInPlace() const { return inPlaceBytes_ != 0; }

  /// The start of the page that holds the offset; null if it has not been made.
  std::byte* findPage(uint64_t offset) const {
    if (offset < inPlaceBytes_) return buffer_.live + offset / kPageBytes * kPageBytes;
    const Top* top = top_.load(std::memory_order_acquire);
    if (top == nullptr) return nullptr;
    const uint64_t page = pageOf(offset);
    const Middle* middle = (*top)[page >> (kMiddleBits + kLeafBits)].load(std::memory_order_acquire);
    if (middle == nullptr) return nullptr;
    const Leaf* leaf = (*middle)[page >> kLeafBits & (middle->size() - 1)].load(std::memory_order_acquire);
    if (leaf == nullptr) return nullptr;
    return (*leaf)[page & (leaf->size() - 1)].load(std::memory_order_acquire);
  }
  std::byte* makePage(uint64_t offset, PageArena& arena);

  void initialBytes(uint64_t offset, std::span<std::byte> out) const;
  void read(uint64_t offset, std::span<std::byte> out) const;
  void write(uint64_t offset, std::span<const std::byte> in, PageArena& arena);

  /// Copies bytes from another buffer, or from elsewhere in this one. Between buffers that nothing has touched, the
  /// copy is only noted, so its size costs nothing. No other thread may be using either buffer.
  void copyFrom(const LazyBuffer& source, uint64_t from, uint64_t to, uint64_t bytes, PageArena& arena);
  /// Whether `other` holds the same in every page that this one has made.
  bool isMatchedBy(const LazyBuffer& other) const;

  // No other thread may be using the buffer.
  void forgetPages() { top_ = nullptr; }
  /// For a running program's memory: its own bytes serve as the pages, so a write changes it at once.
  void useInPlace();
  /// Copies the pages that were made into that memory.
  void writeBack() const;

 private:
  static constexpr unsigned kLeafBits = 9;
  static constexpr unsigned kMiddleBits = 12;
  using Leaf = std::array<std::atomic<std::byte*>, 1 << kLeafBits>;
  using Middle = std::array<std::atomic<Leaf*>, 1 << kMiddleBits>;
  using Top = std::array<std::atomic<Middle*>, (2 * kReach / kPageBytes >> (kMiddleBits + kLeafBits))>;

  /// A copy that was only noted: these bytes start with the initial contents of a range of `source`.
  struct NotedCopy {
    Buffer source;
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t bytes = 0;
  };

  bool hasPages() const { return top_.load() != nullptr; }
  /// Whether `holds` is true of each page that has been made, with its offset.
  template <typename Test>
  bool allPages(Test holds) const;
  static uint64_t pageOf(uint64_t offset) { return (offset + kReach) % (2 * kReach) / kPageBytes; }

  Buffer buffer_;
  bool fillsByWarps_;
  std::vector<NotedCopy> notedCopies_;
  uint64_t inPlaceBytes_ = 0;
  std::atomic<Top*> top_ = nullptr;
};

}  // namespace warpdial::trace
