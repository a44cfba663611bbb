#include "engine/trace/lazy_buffer.h"

#include "engine/trace/vectors.h"

#include <algorithm>
#include <cstring>

namespace warpdial::trace {
namespace {

/// Of two threads that make the same thing at once, the first one's is kept.
template <typename Thing>
Thing* install(std::atomic<Thing*>& slot, Thing* made) {
  Thing* found = nullptr;
  if (slot.compare_exchange_strong(found, made)) return made;
  return found;
}

template <typename Node>
Node& nodeAt(std::atomic<Node*>& slot, PageArena& arena) {
  if (Node* node = slot.load(std::memory_order_acquire)) return *node;
  return *install(slot, new (arena.take(sizeof(Node))) Node());
}

/// Random floats, a warp's worth at a time. It is worth having only with AVX-512, which multiplies and converts 64-bit
/// integers.
template <typename Bits>
void fillRandomFloats(uint64_t seed, uint64_t first, std::span<std::byte> out) {
  constexpr ElementType kType = sizeof(Bits) == sizeof(float) ? ElementType::F32 : ElementType::F64;
  using Aliased [[gnu::may_alias, gnu::aligned(1)]] = Bits;
  auto* elements = reinterpret_cast<Aliased*>(out.data());
  for (size_t done = 0; done < out.size() / sizeof(Bits); done += kWarpSize) {
    const FillRule rule{.type = kType, .seed = seed + (first + done) * SplitMix::kStep};
    acrossLanes([&](unsigned lane) { elements[done + lane] = static_cast<Bits>(elementBits(rule, lane)); });
  }
}

const auto kFillRandomFloats = fastest<fillRandomFloats<uint32_t>>();
const auto kFillRandomDoubles = fastest<fillRandomFloats<uint64_t>>();

}  // namespace

LazyBuffer::LazyBuffer(Buffer buffer)
    : buffer_(std::move(buffer)),
      fillsByWarps_(!buffer_.contents && buffer_.live == nullptr && buffer_.rule.fill == Fill::Random &&
                    buffer_.rule.type >= ElementType::F32 && widestVectors() == Vectors::Avx512) {}

std::byte* PageArena::take(size_t bytes) {
  if (usedBytes_ % kSlabBytes + bytes > kSlabBytes) usedBytes_ = roundUp(usedBytes_, kSlabBytes);
  if (usedBytes_ / kSlabBytes == slabs_.size()) slabs_.push_back(std::make_unique_for_overwrite<Slab>());
  Slab& slab = *slabs_[usedBytes_ / kSlabBytes];
  std::byte* start = &slab.bytes[usedBytes_ % kSlabBytes];
  usedBytes_ += bytes;
  // The next page is then in the cache by the time that it is filled.
  for (uint64_t ahead = 0; ahead < LazyBuffer::kPageBytes; ahead += alignof(Slab))
    __builtin_prefetch(&slab.bytes[(usedBytes_ + ahead) % kSlabBytes], 1);
  return start;
}

std::byte* LazyBuffer::makePage(uint64_t offset, PageArena& arena) {
  const uint64_t page = pageOf(offset);
  Middle& middle = nodeAt(nodeAt(top_, arena)[page >> (kMiddleBits + kLeafBits)], arena);
  Leaf& leaf = nodeAt(middle[page >> kLeafBits & (middle.size() - 1)], arena);
  std::byte* bytes = arena.take(kPageBytes);
  initialBytes(offset / kPageBytes * kPageBytes, {bytes, kPageBytes});
  return install(leaf[page & (leaf.size() - 1)], bytes);
}

void LazyBuffer::initialBytes(uint64_t offset, std::span<std::byte> out) const {
  if (offset >= kReach) {
    std::ranges::fill(out, std::byte{0});
    return;
  }
  const bool doubles = buffer_.rule.type == ElementType::F64;
  const unsigned shift = doubles ? 3 : 2;
  if (fillsByWarps_ && offset >> shift << shift == offset && out.size() % (kWarpSize << shift) == 0) {
    (doubles ? kFillRandomDoubles : kFillRandomFloats)(buffer_.rule.seed, offset >> shift, out);
  } else {
    buffer_.initialBytes(offset, out);
  }
  for (const NotedCopy& copy : notedCopies_) {
    const uint64_t start = std::max(offset, copy.to);
    const uint64_t end = std::min(offset + out.size(), copy.to + copy.bytes);
    if (start < end) copy.source.initialBytes(copy.from + start - copy.to, out.subspan(start - offset, end - start));
  }
}

void LazyBuffer::copyFrom(const LazyBuffer& source, uint64_t from, uint64_t to, uint64_t bytes, PageArena& arena) {
  if (!hasPages() && !source.hasPages() && source.notedCopies_.empty()) {
    notedCopies_.push_back({.source = source.buffer_, .from = from, .to = to, .bytes = bytes});
    return;
  }
  std::array<std::byte, 64 * kPageBytes> piece{};
  for (uint64_t done = 0; done < bytes; done += piece.size()) {
    const auto part = std::span(piece).first(std::min<uint64_t>(piece.size(), bytes - done));
    source.read(from + done, part);
    write(to + done, part, arena);
  }
}

void LazyBuffer::read(uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const size_t count = std::min<uint64_t>(out.size(), kPageBytes - offset % kPageBytes);
    if (const std::byte* page = findPage(offset)) {
      std::memcpy(out.data(), page + offset % kPageBytes, count);
    } else {
      initialBytes(offset, out.first(count));
    }
    offset += count;
    out = out.subspan(count);
  }
}

void LazyBuffer::write(uint64_t offset, std::span<const std::byte> in, PageArena& arena) {
  while (!in.empty()) {
    const size_t count = std::min<uint64_t>(in.size(), kPageBytes - offset % kPageBytes);
    std::byte* page = findPage(offset);
    if (page == nullptr) page = makePage(offset, arena);
    std::memcpy(page + offset % kPageBytes, in.data(), count);
    offset += count;
    in = in.subspan(count);
  }
}

template <typename Test>
bool LazyBuffer::allPages(Test holds) const {
  const auto all = [](const auto& node, uint64_t prefix, auto test) {
    for (size_t i = 0; i < node.size(); ++i) {
      if (const auto* child = node[i].load(); child != nullptr && !test(child, prefix * node.size() + i)) return false;
    }
    return true;
  };
  const auto ofPage = [&](const std::byte* page, uint64_t index) { return holds(page, index * kPageBytes - kReach); };
  return !hasPages() || all(*top_.load(), 0, [&](const Middle* middle, uint64_t i) {
    return all(*middle, i, [&](const Leaf* leaf, uint64_t k) { return all(*leaf, k, ofPage); });
  });
}

bool LazyBuffer::isMatchedBy(const LazyBuffer& other) const {
  return allPages([&](const std::byte* page, uint64_t offset) {
    std::array<std::byte, kPageBytes> theirs{};
    other.read(offset, theirs);
    return std::memcmp(page, theirs.data(), kPageBytes) == 0;
  });
}

void LazyBuffer::useInPlace() {
  if (buffer_.live != nullptr && !hasPages()) inPlaceBytes_ = roundUp(buffer_.bytes(), kPageBytes);
}

void LazyBuffer::writeBack() const {
  if (buffer_.live == nullptr) return;
  allPages([&](const std::byte* page, uint64_t offset) {
    if (offset < buffer_.bytes()) std::memcpy(buffer_.live + offset, page, kPageBytes);
    return true;
  });
}

}  // namespace warpdial::trace
