// Decodes bulk copies, their groups and their fences.
#include "engine/trace/access.h"
#include "engine/trace/ops/bulk_copy.h"
#include "engine/trace/ops/mbarrier.h"
#include "engine/trace/ops/tensor_maps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// `offset` is the number of groups that may stay in flight.
void runBulkGroup(const Op& op, Warp& warp, LaneMask lanes) {
  warp.observer->onGroup({.of = GroupEvent::Of::BulkCopies,
                          .kind = static_cast<GroupEvent::Kind>(op.variant),
                          .issuer = issuerOf(op, warp, lanes),
                          .groupsLeft = static_cast<unsigned>(op.offset)});
}

void emitBulkGroup(Builder& b, GroupEvent::Kind kind, uint64_t groupsLeft) {
  Op& op = b.emit(runBulkGroup, kNoSlot, {});
  op.variant = static_cast<uint8_t>(kind);
  op.offset = groupsLeft;
}

BulkCopy::Direction takeBulkDirection(Builder& b) {
  const auto takeIsGlobal = [&] { return b.needOneOf({"global", "shared::cluster", "shared::cta", "shared"}) == 0; };
  const bool toGlobal = takeIsGlobal();
  const bool fromGlobal = takeIsGlobal();
  if (toGlobal && fromGlobal) throw Undecodable();
  if (toGlobal) return BulkCopy::Direction::SharedToGlobal;
  return fromGlobal ? BulkCopy::Direction::GlobalToShared : BulkCopy::Direction::SharedToShared;
}

BulkForm takeBulkForm(Builder& b) {
  BulkForm form;
  b.ignore({"async", "tile", "bulk_group", "mbarrier", "L2", "noftz"});
  form.direction = takeBulkDirection(b);
  if (b.take("reduce"))
    form.operation = static_cast<Atomic>(b.needOneOf({"add", "min", "max", "and", "or", "xor", "inc", "dec"}));
  if (b.take("tensor")) form.rank = static_cast<uint8_t>(b.needOneOf({"1d", "2d", "3d", "4d", "5d"}) + 1);
  form.isIm2col = b.takeOneOf({"im2col", "im2col_no_offs"}).has_value();
  form.multicasts = b.take("multicast::cluster");
  return form;
}

/// `tensor` is `[map, {x, y}]`.
void decodeTensorOperand(Builder& b, const ptx::Operand& tensor, BulkForm& form, Op& op) {
  if (tensor.parts.size() != 2 || elementsOf(tensor.parts[1]).size() != form.rank) throw Undecodable();
  for (size_t axis = 0; axis < form.rank; ++axis)
    op.in[kBulkExtent + axis] = b.source(elementsOf(tensor.parts[1])[axis], Type::S32);
  if (!form.stores()) return;
  if (const auto map = tensorMapAmongArguments(b, tensor))
    form.storedBuffer = b.memory().regionNear({.space = Space::Global, .address = map->address});
}

/// A variable that is named as a generic address stands for its place in its own space.
Slot addressOfTensorMap(Builder& b, const ptx::Operand& tensor) {
  if (const auto variable = b.findVariable(tensor.parts[0].name))
    return b.constant(windowOf(variable->space) + variable->address + tensor.bits);
  return addressOf(b, tensor);
}

/// `next` is the index of the operand after the barrier.
Slot decodeMaskAndOffsets(Builder& b, const BulkForm& form, size_t next) {
  if (!form.isIm2col) return form.multicasts ? b.source(next, Type::U16) : b.constant(0);
  std::array<Slot, 4> parts{};
  parts.fill(b.constant(0));
  const auto offsets = elementsOf(b.operand(next));
  if (offsets.size() + 2 != form.rank) throw Undecodable();
  for (size_t i = 0; i < offsets.size(); ++i) parts[i + 1] = b.source(offsets[i], Type::U16);
  if (form.multicasts) parts[0] = b.source(next + 1, Type::U16);
  const Handler pack = lanewise([](uint16_t mask, uint16_t w, uint16_t h, uint16_t d) {
    return mask | uint64_t{w} << 16 | uint64_t{h} << 32 | uint64_t{d} << 48;
  });
  return b.compute(pack, {parts[0], parts[1], parts[2], parts[3]});
}

void emitBulkCopy(Builder& b) {
  BulkForm form = takeBulkForm(b);
  const size_t sharedAt = form.stores() ? 1 : 0;
  const size_t otherAt = 1 - sharedAt;
  Op op{.space = form.stores() ? Space::Global : Space::Shared};
  op.in[sharedAt] = addressOf(b, b.operand(sharedAt));
  size_t next = 2;
  if (form.rank == 0) {
    op.in[otherAt] = addressOf(b, b.operand(otherAt));
    op.in[kBulkExtent] = b.source(next++, Type::U32);
    if (form.reduces()) op.type = b.takeType();
  } else {
    decodeTensorOperand(b, b.operand(otherAt), form, op);
    op.in[otherAt] = addressOfTensorMap(b, b.operand(otherAt));
  }
  op.in[kBulkMaskAndOffsets] = b.constant(0);
  if (!form.stores()) {
    op.in[kBulkBarrier] = addressOf(b, b.operand(next));
    op.in[kBulkMaskAndOffsets] = decodeMaskAndOffsets(b, form, next + 1);
  }
  b.findArray(b.operand(sharedAt), op);
  static_assert(sizeof form == sizeof op.offset);
  std::memcpy(&op.offset, &form, sizeof form);
  b.emitAccess(runBulkCopy, op);
}

/// An op with no `space` covers both.
void runProxyFence(const Op& op, Warp& warp, LaneMask lanes) {
  for (const Space space : {Space::Shared, Space::Global}) {
    if (op.space.value_or(space) == space) warp.observer->onProxyFence(issuerOf(op, warp, lanes), space);
  }
}

}  // namespace

void decodeBulkCopy(Builder& b) {
  if (b.take("prefetch")) {
    b.takeAll();
  } else if (b.take("commit_group")) {
    b.take("async");
    emitBulkGroup(b, GroupEvent::Kind::Commit, 0);
  } else if (b.take("wait_group")) {
    b.take("async");
    emitBulkGroup(b, b.take("read") ? GroupEvent::Kind::WaitForReads : GroupEvent::Kind::Wait, b.operand(0).bits);
  } else {
    emitBulkCopy(b);
  }
}

/// The fences of the other proxies order nothing that the tracer follows.
void decodeProxyFence(Builder& b) {
  const ptx::Instruction& fence = b.instruction();
  b.takeAll();
  if (!fence.has("async")) return;
  Op& op = b.emit(runProxyFence, kNoSlot, {});
  if (fence.has("global")) op.space = Space::Global;
  const auto namesShared = [](const std::string& modifier) { return modifier.find("shared") != std::string::npos; };
  if (std::ranges::any_of(fence.modifiers, namesShared)) op.space = Space::Shared;
}

}  // namespace warpdial::trace
