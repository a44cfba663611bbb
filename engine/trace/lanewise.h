// Turns a function of scalars into a Handler for a whole warp.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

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

/// What a formula gives that is quick, but holds only for the usual inputs.
template <typename T>
struct Shortcut {
  T value;
  bool holds;
};

template <typename Function, typename Positions, typename... Arguments>
struct LaneLoops;

template <typename Function, size_t... I, typename... Arguments>
struct LaneLoops<Function, std::index_sequence<I...>, Arguments...> {
  using Inputs = std::array<const uint64_t*, sizeof...(I)>;

  /// An idle lane may hold any bits. As a float they are often subnormal, which slows a whole vector down.
  template <typename T>
  static T argument(uint64_t bits, uint64_t active) {
    return fromBits<T>(std::is_floating_point_v<T> ? bits & active : bits);
  }

  /// A lane with the same inputs as the one before it gets the same result, so a uniform value is computed once.
  [[gnu::noinline]] static void oneByOne(const Op& op, Warp& warp, LaneMask lanes) {
    const Inputs in{warp[op.in[I]].data()...};
    uint64_t* out = warp[op.out[0]].data();
    while (lanes != 0) {
      const std::array own{in[I][firstLane(lanes)]...};
      const uint64_t result = toBits(Function()(fromBits<Arguments>(own[I])...));
      do {
        out[firstLane(lanes)] = result;
        lanes &= lanes - 1;
      } while (lanes != 0 && ((in[I][firstLane(lanes)] == own[I]) && ...));
    }
  }

  // In both of these, two registers are the same or do not overlap, so no lane depends on another.
  static void together(const Op& op, Warp& warp, LaneMask lanes) {
    const Inputs in{warp[op.in[I]].data()...};
    uint64_t* out = warp[op.out[0]].data();
    if (lanes == kAllLanes) {
      acrossLanes([&](unsigned lane) { out[lane] = toBits(Function()(fromBits<Arguments>(in[I][lane])...)); });
      return;
    }
    acrossLanes([&](unsigned lane) {
      const uint64_t active = onesIfActive(lanes, lane);
      out[lane] = blend(active, toBits(Function()(argument<Arguments>(in[I][lane], active)...)), out[lane]);
    });
  }

  template <typename Quick>
  static void byShortcut(const Op& op, Warp& warp, LaneMask lanes) {
    const Inputs in{warp[op.in[I]].data()...};
    uint64_t* out = warp[op.out[0]].data();
    uint64_t done = 0;
    acrossLanes([&](unsigned lane) {
      const uint64_t active = onesIfActive(lanes, lane);
      auto shortcut = Quick()(argument<Arguments>(in[I][lane], active)...);  // GCC would not vectorise a const one.
      const uint64_t taken = active & onesIf(shortcut.holds);
      out[lane] = blend(taken, toBits(shortcut.value), out[lane]);
      done |= taken & kLaneBits[lane];
    });
    if (done != lanes) oneByOne(op, warp, lanes & ~static_cast<LaneMask>(done));
  }
};

template <typename Function, typename Result, typename... Arguments>
auto laneLoopsOf(Result (Function::* /*call*/)(Arguments...) const)
    -> LaneLoops<Function, std::index_sequence_for<Arguments...>, Arguments...>;

template <typename Function>
using LaneLoopsOf = decltype(laneLoopsOf(&Function::operator()));

/// The lambda's parameter types say how to read the op's inputs. It captures nothing. It is computed for all lanes at
/// once, idle ones too, so it must be defined for any input, and should have no call, loop or table.
template <typename Function>
Handler lanewise(Function /*function*/) {
  return fastest<LaneLoopsOf<Function>::oneByOne, LaneLoopsOf<Function>::together>();
}

/// For a lambda that vectors cannot compute.
template <typename Function>
Handler laneByLane(Function /*function*/) {
  return LaneLoopsOf<Function>::oneByOne;
}

/// `quick` takes the same inputs as `exact`, and gives a Shortcut. Only the lanes where that does not hold run `exact`.
template <typename Quick, typename Function>
Handler lanewise(Quick /*quick*/, Function /*exact*/) {
  return fastest<LaneLoopsOf<Function>::oneByOne, LaneLoopsOf<Function>::template byShortcut<Quick>>();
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
