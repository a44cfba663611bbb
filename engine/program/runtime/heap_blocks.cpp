// The library stands before the C library in a program's search order, so it sees each malloc, and passes it on.
#include "engine/program/runtime/heap_blocks.h"

#include <dlfcn.h>

#include <cstdlib>

#include "engine/program/runtime/call.h"

// A sanitiser has its own malloc, and runs ours before it is ready to check anything.
#define WARPDIAL_UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

namespace warpdial::runtime {
namespace {

struct HeapBlock {
  uint64_t address;
  uint64_t bytes;
};

/// A block has one place, which it takes if that is free. So this needs no lock and no memory of its own.
constexpr unsigned kHeapBlockBits = 16;
HeapBlock heapBlocks[1U << kHeapBlockBits];  // NOLINT(modernize-avoid-c-arrays): std::array's members are instrumented.

WARPDIAL_UNCHECKED HeapBlock& placeOf(uint64_t address) {
  return heapBlocks[address * SplitMix::kStep >> (64 - kHeapBlockBits)];
}

WARPDIAL_UNCHECKED bool replaceAddress(HeapBlock& block, uint64_t expected, uint64_t address) {
  return __atomic_load_n(&block.address, __ATOMIC_RELAXED) == expected &&
         __atomic_compare_exchange_n(&block.address, &expected, address, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

WARPDIAL_UNCHECKED void* rememberBlock(void* pointer, uint64_t bytes) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  if (address != 0 && replaceAddress(placeOf(address), 0, address)) placeOf(address).bytes = bytes;
  return pointer;
}

WARPDIAL_UNCHECKED void forgetBlock(void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  if (address != 0) replaceAddress(placeOf(address), address, 0);
}

/// The first call of each comes before the program has a second thread.
template <typename Function>
WARPDIAL_UNCHECKED Function* following(Function*& known, const char* name) {
  if (known == nullptr) known = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  return known;
}

}  // namespace

std::optional<uint64_t> heapBlockBytes(uint64_t address) {
  const HeapBlock& block = placeOf(address);
  if (address == 0 || __atomic_load_n(&block.address, __ATOMIC_ACQUIRE) != address) return std::nullopt;
  return block.bytes;
}

}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

WARPDIAL_EXPORT WARPDIAL_UNCHECKED void* malloc(size_t bytes) noexcept {
  static void* (*next)(size_t) = nullptr;
  return rememberBlock(following(next, "malloc")(bytes), bytes);
}

WARPDIAL_EXPORT WARPDIAL_UNCHECKED void* calloc(size_t count, size_t bytes) noexcept {
  static void* (*next)(size_t, size_t) = nullptr;
  // Before glibc 2.34, dlsym itself calls calloc, and does without the memory if it gets none.
  static volatile bool isLookingUp = false;
  if (next == nullptr) {
    if (isLookingUp) return nullptr;
    isLookingUp = true;
  }
  return rememberBlock(following(next, "calloc")(count, bytes), count * bytes);
}

WARPDIAL_EXPORT WARPDIAL_UNCHECKED void* realloc(void* pointer, size_t bytes) noexcept {
  static void* (*next)(void*, size_t) = nullptr;
  forgetBlock(pointer);
  return rememberBlock(following(next, "realloc")(pointer, bytes), bytes);
}

WARPDIAL_EXPORT WARPDIAL_UNCHECKED void free(void* pointer) noexcept {
  static void (*next)(void*) = nullptr;
  forgetBlock(pointer);
  following(next, "free")(pointer);
}

}  // extern "C"
