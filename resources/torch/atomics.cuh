// PyTorch's atomics, which work on every element type. All are templates, so that a program's own overloads come first.
#pragma once

#include <warpdial/torch/torch.cuh>

namespace warpdial_atomics {

// A parameter of this type takes no part in deducing T.
template <class T>
using Operand = typename std::remove_cv<T>::type;

// Replaces the element with `change` of it, by compare-and-swap on the word that holds it. Returns the old element.
template <class T, class Change>
__device__ __forceinline__ T compareAndSwap(T* address, Change change) {
  using Word = typename std::conditional<sizeof(T) == 8, unsigned long long, unsigned>::type;
  const size_t offset = sizeof(T) < sizeof(Word) ? reinterpret_cast<size_t>(address) % sizeof(Word) : 0;
  Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - offset);
  const Word mask = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
  // A plain read here would be reported as a race of the kernel's own.
  Word seen = atomicCAS(word, Word(0), Word(0));
  while (true) {
    Word bits = seen >> 8 * offset;
    T old;
    memcpy(&old, &bits, sizeof(T));
    const T changed = change(old);
    memcpy(&bits, &changed, sizeof(T));
    const Word expected = seen;
    seen = atomicCAS(word, expected, (expected & ~mask) | (bits << 8 * offset & mask));
    if (seen == expected) return old;
  }
}

// The hardware adds some types itself. The overloads that take an `int` last are preferred.
template <class T>
__device__ __forceinline__ T addAtomically(T* address, T value, long) {
  return compareAndSwap(address, [=](T old) { return T(old + value); });
}
template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value && sizeof(T) >= 4>::type>
__device__ __forceinline__ T addAtomically(T* address, T value, int) {
  using Native = typename std::conditional<std::is_integral<T>::value && sizeof(T) == 8, unsigned long long, T>::type;
  return atomicAdd(reinterpret_cast<Native*>(address), Native(value));
}
template <class T, class Native = typename T::Native>
__device__ __forceinline__ T addAtomically(T* address, T value, int, Native* = nullptr) {
  const Native operand = value.operator Native();
  return atomicAdd(reinterpret_cast<Native*>(address), operand);
}

}  // namespace warpdial_atomics

#define WARPDIAL_ATOMIC(name) \
  template <class T>          \
  __device__ __forceinline__ T name(T* address, warpdial_atomics::Operand<T> value)

// clang-format off
WARPDIAL_ATOMIC(gpuAtomicAdd) { return warpdial_atomics::addAtomically(address, value, 0); }
WARPDIAL_ATOMIC(gpuAtomicAddNoReturn) { return gpuAtomicAdd(address, value); }
WARPDIAL_ATOMIC(atomicAdd) { return gpuAtomicAdd(address, value); }
WARPDIAL_ATOMIC(gpuAtomicMul) { return warpdial_atomics::compareAndSwap(address, [=](T old) { return T(old * value); }); }
WARPDIAL_ATOMIC(gpuAtomicMax) {
  return warpdial_atomics::compareAndSwap(address, [=](T old) { return old < value || value != value ? value : old; });
}
WARPDIAL_ATOMIC(gpuAtomicMin) {
  return warpdial_atomics::compareAndSwap(address, [=](T old) { return value < old || value != value ? value : old; });
}
// clang-format on

namespace at {
namespace native {
template <class T, class index_t>
__device__ __forceinline__ void fastAtomicAdd(T* tensor, index_t index, index_t, T value, bool) {
  gpuAtomicAdd(tensor + index, value);
}
}  // namespace native
}  // namespace at
