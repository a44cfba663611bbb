// Loads, stores and atomics.
#include <cmath>
#include <cstring>

#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

// Variants of a load or a store. A call's parameters live in local memory here, but in registers on a GPU.
constexpr uint8_t kReadOnly = 1;
constexpr uint8_t kCallParameter = 2;

enum class Atomic : uint8_t { Add, Min, Max, And, Or, Xor, Increment, Decrement, Exchange, CompareAndSwap, Count };

using Bytes = std::array<std::byte, sizeof(uint64_t) * std::tuple_size_v<decltype(Op::out)>>;

/// Reports one request for each space that the lanes address, and lets `transfer` move each lane's bytes.
template <typename Transfer>
void access(const Op& op, Warp& warp, LaneMask lanes, Operation operation, Transfer transfer) {
  const unsigned bytes = ptx::sizeOf(op.type) * op.count;
  const uint8_t variant = operation == Operation::Atomic ? 0 : op.variant;
  Request request;
  request.warp = warp.index;
  std::array<LaneMask, kSpaceNames.names.size()> lanesIn{};
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t address = warp[op.in[0]][lane] + op.offset;
    const Location location =
        op.space ? Location{*op.space, *op.space == Space::Global ? address : static_cast<uint32_t>(address)}
                 : fromGeneric(address);
    request.addresses[lane] = location.address;
    lanesIn[static_cast<size_t>(location.space)] |= LaneMask{1} << lane;
  });
  for (size_t index = 0; index < lanesIn.size(); ++index) {
    request.lanes = lanesIn[index];
    if (request.lanes == 0) continue;
    const auto space = static_cast<Space>(index);
    const auto siteAt = [&](uint64_t address) {
      return Site{op.line,
                  space,
                  operation,
                  bytes,
                  variant == kReadOnly,
                  warp.memory->regionNear({space, address}),
                  operation == Operation::Atomic && static_cast<Atomic>(op.variant) == Atomic::Count};
    };
    if (variant != kCallParameter)
      warp.observer->onRequest(siteAt(request.addresses[firstLane(request.lanes)]), request);
    forEachLane(request.lanes, [&](unsigned lane) {
      const uint64_t address = request.addresses[lane];
      const bool inBounds = transfer(lane, Location{space, address}, bytes);
      if (inBounds && ((address & (bytes - 1)) == 0 || variant == kCallParameter)) return;
      warp.observer->onFault(
          {inBounds ? Fault::Kind::Misaligned : Fault::Kind::OutOfBounds, siteAt(address), warp.thread(lane), address});
    });
  }
}

uint64_t elementAt(const std::byte* data, Type type, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, data + index * ptx::sizeOf(type), ptx::sizeOf(type));
  return extend(bits, ptx::sizeOf(type), ptx::isSigned(type));
}

void runLoad(const Op& op, Warp& warp, LaneMask lanes) {
  access(op, warp, lanes, Operation::Load, [&](unsigned lane, Location location, unsigned bytes) {
    Bytes data{};
    const bool inBounds = warp.memory->read(location, warp.thread(lane), std::span(data).first(bytes));
    for (size_t i = 0; i < op.count; ++i) warp[op.out[i]][lane] = elementAt(data.data(), op.type, i);
    return inBounds;
  });
}

void runStore(const Op& op, Warp& warp, LaneMask lanes) {
  access(op, warp, lanes, Operation::Store, [&](unsigned lane, Location location, unsigned bytes) {
    Bytes data{};
    // Each element overwrites the surplus bytes of the one before.
    for (size_t i = 0; i < op.count; ++i)
      std::memcpy(&data[i * ptx::sizeOf(op.type)], &warp[op.in[i + 1]][lane], sizeof(uint64_t));
    return warp.memory->write(location, warp.thread(lane), std::span(data).first(bytes));
  });
}

uint64_t addFloats(Type type, uint64_t x, uint64_t y) {
  if (type == Type::F32) return toBits(fromBits<float>(x) + fromBits<float>(y));
  if (type == Type::F64) return toBits(fromBits<double>(x) + fromBits<double>(y));
  const SmallFloat format = type == Type::F16 || type == Type::F16x2 ? kHalf : kBfloat;
  const auto sum = [&](int at) -> uint64_t {
    return format.encode(format.decode(static_cast<uint16_t>(x >> at)) + format.decode(static_cast<uint16_t>(y >> at)));
  };
  return sum(0) | sum(16) << 16;
}

uint64_t applyAtomic(Atomic atomic, Type type, uint64_t old, uint64_t operand, uint64_t replacement) {
  const bool less = ptx::isSigned(type) ? static_cast<int64_t>(operand) < static_cast<int64_t>(old) : operand < old;
  switch (atomic) {
    case Atomic::Add: return ptx::isFloat(type) ? addFloats(type, old, operand) : old + operand;
    case Atomic::Count: return old + 1;
    case Atomic::Min: return less ? operand : old;
    case Atomic::Max: return less ? old : operand;
    case Atomic::And: return old & operand;
    case Atomic::Or: return old | operand;
    case Atomic::Xor: return old ^ operand;
    case Atomic::Increment: return old >= operand ? 0 : old + 1;
    case Atomic::Decrement: return old == 0 || less ? operand : old - 1;
    case Atomic::CompareAndSwap: return old == operand ? replacement : old;
    case Atomic::Exchange: break;
  }
  return operand;
}

void runAtomic(const Op& op, Warp& warp, LaneMask lanes) {
  access(op, warp, lanes, Operation::Atomic, [&](unsigned lane, Location location, unsigned bytes) {
    Bytes data{};
    warp.memory->read(location, warp.thread(lane), std::span(data).first(bytes));
    const uint64_t old = elementAt(data.data(), op.type, 0);
    const uint64_t operand = extend(warp[op.in[1]][lane], bytes, ptx::isSigned(op.type));
    const uint64_t value = applyAtomic(static_cast<Atomic>(op.variant), op.type, old, operand, warp[op.in[2]][lane]);
    if (op.out[0] != kNoSlot) warp[op.out[0]][lane] = old;
    return warp.memory->write(location, warp.thread(lane), std::as_bytes(std::span(&value, 1)).first(bytes));
  });
}

/// Fills in what all accesses share. Ordering and cache hints change no address and, in a serial run, no value.
Op describeAccess(Builder& b, const ptx::Operand& address) {
  b.ignore({"volatile", "weak", "relaxed", "acquire", "release", "acq_rel", "mmio", "cta", "cluster", "gpu",  "sys",
            "ca",       "cg",   "cs",      "lu",      "cv",      "wb",      "wt",   "L1",  "L2",      "noftz"});
  if (address.kind != ptx::Operand::Kind::Address) throw Undecodable();
  Op op;
  constexpr std::array kSpaces{Space::Global, Space::Shared, Space::Shared, Space::Constant, Space::Local};
  if (const auto space = b.takeOneOf({"global", "shared", "shared::cta", "const", "local"})) op.space = kSpaces[*space];
  if (b.take("nc")) op.variant = kReadOnly;
  if (b.takeOneOf({"param", "param::entry", "param::func"})) {
    op.space = Space::Local;
    op.variant = kCallParameter;
  }
  if (const auto vector = b.takeOneOf({"v2", "v4", "v8"})) op.count = static_cast<uint8_t>(2 << *vector);
  op.type = b.takeType();
  op.offset = address.bits;
  if (const auto variable = b.findVariable(address.parts[0].name); variable && !op.space) op.space = variable->space;
  return op;
}

void emitAccess(Builder& b, Handler run, Op described, const ptx::Operand& address) {
  described.in[0] = b.source(address.parts[0], Type::U64);
  Op& op = b.emit(run, kNoSlot, {});
  std::tie(op.space, op.variant, op.count, op.type, op.offset, op.in, op.out) =
      std::tie(described.space, described.variant, described.count, described.type, described.offset, described.in,
               described.out);
}

void load(Builder& b) {
  const ptx::Operand& address = b.operand(1);
  Op op = describeAccess(b, address);
  const auto elements = elementsOf(b.operand(0));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.out[i] = b.destination(elements[i]);

  // The kernel's own parameters are known by now.
  const auto parameter = b.frame().kernelParameters.find(address.parts[0].name);
  if (parameter == b.frame().kernelParameters.end()) {
    emitAccess(b, runLoad, op, address);
    return;
  }
  const auto bytes = b.memory().parameters().subspan(parameter->second);
  if (op.offset > bytes.size() || uint64_t{op.count} * ptx::sizeOf(op.type) > bytes.size() - op.offset)
    throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) b.move(op.out[i], b.constant(elementAt(&bytes[op.offset], op.type, i)));
}

void store(Builder& b) {
  Op op = describeAccess(b, b.operand(0));
  const auto elements = elementsOf(b.operand(1));
  if (elements.size() != op.count) throw Undecodable();
  for (size_t i = 0; i < op.count; ++i) op.in[i + 1] = b.source(elements[i], op.type);
  emitAccess(b, runStore, op, b.operand(0));
}

bool mentions(const ptx::Operand& operand, const ptx::Operand& result) {
  if (&operand != &result && operand.name == result.name) return true;
  return std::ranges::any_of(operand.parts, [&](const ptx::Operand& part) { return mentions(part, result); });
}

bool isUsed(const ptx::Operand& result, const ptx::Function& function) {
  return std::ranges::any_of(function.instructions, [&](const ptx::Instruction& instruction) {
    return std::ranges::any_of(instruction.operands,
                               [&](const ptx::Operand& operand) { return mentions(operand, result); });
  });
}

/// `red` is `atom` with no result.
void atomic(Builder& b) {
  const size_t at = b.opcode() == "atom" ? 1 : 0;
  const auto kind =
      static_cast<Atomic>(b.needOneOf({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
  Op op = describeAccess(b, b.operand(at));
  if (op.count != 1 || (ptx::isFloat(op.type) && kind != Atomic::Add)) throw Undecodable();
  const bool addsOne = kind == Atomic::Add && !ptx::isFloat(op.type) && ptx::sizeOf(op.type) == 4 &&
                       b.operand(at + 1).isLiteral() && b.operand(at + 1).bits == 1;
  op.variant =
      static_cast<uint8_t>(addsOne && (at == 0 || !isUsed(b.operand(0), *b.frame().function)) ? Atomic::Count : kind);
  op.out[0] = at == 1 ? b.destination() : kNoSlot;
  op.in[1] = b.source(at + 1, op.type);
  if (kind == Atomic::CompareAndSwap) op.in[2] = b.source(at + 2, op.type);
  emitAccess(b, runAtomic, op, b.operand(at));
}

void noEffect(Builder& b) {
  b.ignore({"cta", "gl", "sys", "gpu", "cluster", "sc", "acq_rel", "acquire", "release", "global", "local", "L1", "L2",
            "u32"});
}

}  // namespace

DecodeTable memoryInstructions() {
  return {{"ld", load},         {"ldu", load},       {"st", store},          {"atom", atomic},       {"red", atomic},
          {"membar", noEffect}, {"fence", noEffect}, {"prefetch", noEffect}, {"nanosleep", noEffect}};
}

}  // namespace warpdial::trace
