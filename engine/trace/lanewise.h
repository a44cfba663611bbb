// Turns a function of scalars into a Handler for a whole warp.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "engine/base/wide.h"
#include "engine/trace/op.h"

namespace warpdial::trace {

template <typename T>
T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename Function, typename... Arguments, size_t... I>
void runLanes(const Op& op, Warp& warp, LaneMask lanes, std::index_sequence<I...> /*positions*/) {
  const std::array<const uint64_t*, sizeof...(I)> in{warp[op.in[I]].data()...};
  uint64_t* out = warp[op.out[0]].data();
  const auto compute = [&](unsigned lane) { out[lane] = toBits(Function()(fromBits<Arguments>(in[I][lane])...)); };
  if (lanes == kAllLanes) {
    // Two registers are the same or do not overlap, so no lane depends on another.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (unsigned lane = 0; lane < kWarpSize; ++lane) compute(lane);
  } else {
    forEachLane(lanes, compute);
  }
}

template <typename Function, typename... Arguments>
void runWarp(const Op& op, Warp& warp, LaneMask lanes) {
  runLanes<Function, Arguments...>(op, warp, lanes, std::index_sequence_for<Arguments...>());
}

template <typename Function, typename Result, typename... Arguments>
Handler handlerFor(Result (Function::* /*call*/)(Arguments...) const) {
  return widest<runWarp<Function, Arguments...>>();
}

/// The lambda's parameter types say how to read the op's inputs. It captures nothing.
template <typename Function>
Handler lanewise(Function /*function*/) {
  return handlerFor(&Function::operator());
}

/// Thrown while decoding. The instruction becomes an error only if a thread reaches it.
struct Undecodable {
  std::string reason;
};

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types.
template <typename Signed, typename Make>
Handler forSignedness(ptx::Type type, Make make) {
  if (ptx::isSigned(type)) return make(Signed());
  return make(std::make_unsigned_t<Signed>());
}

/// Calls `make` with a value of the C++ type that stands for the PTX type.
template <typename Make>
Handler forInteger(ptx::Type type, Make make) {
  if (ptx::isFloat(type)) throw Undecodable();
  switch (ptx::sizeOf(type)) {
    case 2: return forSignedness<int16_t>(type, make);
    case 4: return forSignedness<int32_t>(type, make);
    case 8: return forSignedness<int64_t>(type, make);
    default: throw Undecodable();
  }
}

/// The 16-bit formats are computed as doubles.
template <typename Make>
Handler forFloat(ptx::Type type, Make make) {
  if (type == ptx::Type::F32) return make(float());
  return make(double());
}

// NOLINTEND(bugprone-branch-clone)

/// The low `bytes` of `bits`, extended to 64 bits.
inline uint64_t extend(uint64_t bits, unsigned bytes, bool isSigned) {
  const unsigned unused = 64 - 8 * bytes;
  if (isSigned) return static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused);
  return bits << unused >> unused;
}

}  // namespace warpdial::trace
