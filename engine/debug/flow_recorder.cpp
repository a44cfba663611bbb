#include "engine/debug/flow_recorder.h"

#include <cstring>
#include <set>

#include "engine/debug/arithmetic.h"
#include "engine/debug/array_shape.h"
#include "engine/debug/op_flow.h"
#include "engine/debug/row_length.h"
#include "engine/debug/warp_lineages.h"
#include "engine/ptx/debug_info.h"

namespace warpdial::debug {
namespace {

using trace::Op;
using trace::Slot;
using trace::Warp;

constexpr unsigned kWord = sizeof(uint32_t);

/// Absent where a struct has numbers of several types, or anything else.
std::optional<ElementType> commonTypeIn(const ptx::DataType& type) {
  if (type.kind == ptx::DataType::Kind::Array && type.target != nullptr) return commonTypeIn(*type.target);
  if (type.kind != ptx::DataType::Kind::Struct) return elementTypeOf(type);
  std::set<std::optional<ElementType>> types;
  for (const ptx::DataType::Member& member : type.members)
    types.insert(member.bits == 0 && member.type != nullptr ? commonTypeIn(*member.type) : std::nullopt);
  return types.size() == 1 ? *types.begin() : std::nullopt;
}

std::vector<MotionArray> arraysOf(const Stepper& stepper) {
  const std::vector<Region>& regions = stepper.regions();
  const std::vector<Buffer>& buffers = stepper.plan().experiment.buffers;
  const std::vector<ShapedArray> shapes = shapesOf(stepper.plan().job(), regions);
  std::vector<MotionArray> arrays;
  arrays.reserve(regions.size() + 1);
  for (size_t i = 0; i < regions.size(); ++i) {
    MotionArray array{
        .named = shapes[i].array, .region = static_cast<int>(i), .space = regions[i].space, .type = shapes[i].type};
    const std::shared_ptr<const ptx::DataType>& layout = shapes[i].layout;
    if (!array.type && layout && layout->kind == ptx::DataType::Kind::Struct) {
      array.type = commonTypeIn(*layout);
      if (!array.type) array.cellBytes = layout->bytes % kWord == 0 ? kWord : 1;
    } else if (!array.type && i < buffers.size() && buffers[i].place != Place::Variable) {
      array.type = buffers[i].rule.type;
    }
    // Bytes are often only the raw room for something else.
    if (array.type && elementBytes(*array.type) > 1) array.cellBytes = elementBytes(*array.type);
    arrays.push_back(std::move(array));
  }
  const Bounds threads{.bytes = stepper.plan().launch().block.count() * kWord};
  arrays.push_back({.named = {.name = "registers", .bounds = threads}, .space = Space::Local, .cellBytes = kWord});
  return arrays;
}

int64_t rowLengthOf(const MotionArray& array, const RowClues& clues, const Plan& plan) {
  const NamedArray& named = array.named;
  if (array.cellBytes == 0 || array.isRegisters()) return 0;
  if (named.extents.size() > 1) {
    const auto length = static_cast<int64_t>(named.extents.back() * named.elementBytes / array.cellBytes);
    return array.count() > 2 * length ? length : 0;  // Two rows are the two buffers of a scan, and no matrix.
  }
  const auto stated = static_cast<int64_t>(plan.experiment.rowElements);
  if (array.space == Space::Global && stated > 0 && array.count() >= 2 * stated) return stated;
  return clues.rowLength(plan, array.count());
}

class FlowRecorder : public ReplayListener {
 public:
  FlowRecorder(const Stepper& stepper, FlowLog& log)
      : log_(&log),
        warps_(stepper.plan().launch().warpsPerBlock()),
        shuffles_(warps_.size()),
        clues_(log.arrays.size(), RowClues(stepper.plan().launch().block)) {}

  const RowClues& cluesTo(size_t array) const { return clues_[array]; }
  std::optional<Moment> fullAt() const { return fullAt_; }

  void beforeStep(Moment step) override {
    step_ = step;
    std::ranges::fill(shuffles_, 0);
  }

  void beforeOp(const Op& op, const Warp& warp, LaneMask lanes) override {
    if (!fullAt_ && log_->isFull()) fullAt_ = step_;
    if (fullAt_) return;
    if (flows_.empty()) {
      flows_.resize(warp.code->ops.size());
      types_.resize(warp.code->slots);
    }
    std::optional<OpFlow>& known = flows_[op.position];
    if (!known) known = study(op, *warp.code);
    const OpFlow& flow = *known;
    flow_ = &flow;
    op_ = &op;
    warp_ = &warp;
    held_ = &warps_[warp.index];
    switch (flow.kind) {
      case OpFlow::Kind::Nothing: break;
      case OpFlow::Kind::Computes: compute(lanes); break;
      case OpFlow::Kind::Selects: select(warp, lanes); break;
      case OpFlow::Kind::Loads: load(warp, lanes); break;
      case OpFlow::Kind::Stores: store(warp, lanes); break;
      case OpFlow::Kind::Updates: break;
      case OpFlow::Kind::Copies: copied_ = {}; break;
      case OpFlow::Kind::Shuffles: shuffle(warp, lanes); break;
      case OpFlow::Kind::Reduces: reduce(warp, lanes); break;
      case OpFlow::Kind::Enters:
        forEachLane(lanes, [&](unsigned lane) { held_->enter(warp.code->recursions[op.offset], lane); });
        break;
      case OpFlow::Kind::Leaves:
        forEachLane(lanes, [&](unsigned lane) { held_->leave(warp.code->recursions[op.offset], lane); });
        break;
      case OpFlow::Kind::Matrix: log_->hasMatrixInstructions = true; [[fallthrough]];
      case OpFlow::Kind::Opaque: clearResults(lanes); break;
    }
  }

  void onAccess(const ThreadAccess& access) override {
    if (fullAt_ || flow_ == nullptr || access.region == kNoRegion || flow_->kind == OpFlow::Kind::Opaque) return;
    MotionArray& array = log_->arrays[access.region];
    if (array.cellBytes == 0) settleCells(array, access);
    // The cells that it covers, and the numbers of a vector, in step with each other.
    const unsigned lane = access.thread % kWarpSize;
    const unsigned number = std::max(ptx::sizeOf(op_->type), 1U);
    const unsigned bytes = std::min<unsigned>(access.bytes, access.after.size());
    const int64_t first = matrixRow(access.offset, array.cellBytes);
    clues_[access.region].note(op_->position, access.thread, first);
    for (unsigned at = 0, cell = 0; at < bytes; at += array.cellBytes, ++cell) {
      const unsigned part = std::min<unsigned>(at / number, op_->count - 1);
      const unsigned lastPart = std::min<unsigned>((at + array.cellBytes - 1) / number, op_->count - 1);
      if (access.operation != Operation::Load) write(access, first + cell, at, part, lastPart);
      if (access.operation != Operation::Load) continue;
      const Lineage read = log_->add(LoggedRead{.index = first + cell,
                                                .step = step_,
                                                .array = static_cast<uint16_t>(access.region),
                                                .thread = static_cast<uint16_t>(access.thread)});
      if (flow_->kind == OpFlow::Kind::Copies) copied_[lane][at] = read;
      for (unsigned i = part; i <= lastPart && flow_->kind == OpFlow::Kind::Loads; ++i)
        receive(op_->out[i], lane, read, array);
    }
  }

 private:
  OpFlow study(const Op& op, const trace::Code& code) {
    OpFlow flow = flowOf(op, code);
    const bool mayWrite = flow.kind >= OpFlow::Kind::Stores && flow.kind <= OpFlow::Kind::Shuffles;
    for (const trace::Loop& loop : code.loops) {
      if (mayWrite && loop.holds(op.position))
        log_->loopLines[op.position].push_back({code.ops[loop.head].line, code.ops[loop.latch].line});
    }
    return flow;
  }

  void clearResults(LaneMask lanes) {
    for (const Slot slot : flow_->results) held_->clear(slot, lanes);
  }

  void setResults(LaneMask lanes, const WarpLineages::Lanes& lineages, Slot typeFrom) {
    for (const Slot slot : flow_->results) {
      held_->set(slot, lanes, lineages);
      types_[slot] = flow_->type ? flow_->type : types_[typeFrom];
    }
  }

  void receive(Slot slot, unsigned lane, Lineage read, const MotionArray& array) {
    if (slot == 0 || slot == trace::kNoSlot) return;
    held_->set(slot, lane, log_->unite(held_->at(slot, lane), read));
    types_[slot] = flow_->type ? flow_->type : array.type;
  }

  void compute(LaneMask lanes) {
    const auto source = std::ranges::find_if(flow_->inputs, [&](Slot slot) { return !held_->isEmpty(slot); });
    if (source == flow_->inputs.end()) {
      clearResults(lanes);
      return;
    }
    WarpLineages::Lanes made{};
    for (const Slot slot : flow_->inputs) {
      if (held_->isEmpty(slot)) continue;
      forEachLane(lanes, [&](unsigned lane) { made[lane] = log_->unite(made[lane], held_->at(slot, lane)); });
    }
    setResults(lanes, made, *source);
  }

  /// Between two constants, as in `x > 0 ? 1 : 0`, it is the condition that makes the value.
  void select(const Warp& warp, LaneMask lanes) {
    const LaneMask takesFirst = warp.lanesWhere(op_->in[2]);
    WarpLineages::Lanes made{};
    forEachLane(lanes, [&](unsigned lane) {
      made[lane] = held_->at(op_->in[hasLane(takesFirst, lane) ? 0 : 1], lane);
      if (made[lane] == kNoLineage) made[lane] = held_->at(op_->in[2], lane);
    });
    setResults(lanes, made, held_->isEmpty(op_->in[0]) ? op_->in[1] : op_->in[0]);
  }

  /// Calls `visit` with a lane, a number of the vector and the address of each of its words in local memory.
  template <typename Visit>
  void forEachLocalWord(const Warp& warp, LaneMask lanes, Visit visit) const {
    if (op_->space.value_or(Space::Local) != Space::Local) return;
    const unsigned size = ptx::sizeOf(op_->type);
    forEachLane(lanes, [&](unsigned lane) {
      const uint64_t address = warp.registers[op_->in[0]].lanes[lane] + op_->offset;
      if (!op_->space && trace::fromGeneric(address).space != Space::Local) return;
      for (unsigned at = 0; at < size * op_->count; at += std::min(size, kWord))
        visit(lane, at / size, static_cast<uint32_t>(address + at));
    });
  }

  void load(const Warp& warp, LaneMask lanes) {
    clearResults(lanes);
    if (!held_->hasLocals()) return;
    forEachLocalWord(warp, lanes, [&](unsigned lane, unsigned part, uint64_t address) {
      const Slot slot = op_->out[part];
      held_->set(slot, lane, log_->unite(held_->at(slot, lane), held_->local(address, lane)));
      if (lane == firstLane(lanes)) types_[slot] = localTypes_[address];
    });
  }

  void store(const Warp& warp, LaneMask lanes) {
    if (!held_->hasLocals() && op_->count == 1 && held_->isEmpty(op_->in[1])) return;
    forEachLocalWord(warp, lanes, [&](unsigned lane, unsigned part, uint64_t address) {
      const Slot slot = op_->in[1 + part];
      held_->setLocal(address, lane, held_->at(slot, lane), static_cast<uint32_t>(warp.registers[slot].lanes[lane]));
      if (lane == firstLane(lanes)) localTypes_[address] = types_[slot];
    });
  }

  void settleCells(MotionArray& array, const ThreadAccess& access) const {
    const bool isPlain = flow_->kind != OpFlow::Kind::Copies && flow_->kind != OpFlow::Kind::Matrix;
    array.cellBytes = std::clamp(isPlain ? ptx::sizeOf(op_->type) : kWord, 1U, std::max(access.bytes, 1U));
    if (array.type && elementBytes(*array.type) == array.cellBytes) return;
    array.type = flow_->type;
    if (!array.type && isPlain && access.operation != Operation::Load) array.type = types_[op_->in[1]];
    if (array.type && elementBytes(*array.type) != array.cellBytes) array.type.reset();
  }

  void write(const ThreadAccess& access, int64_t index, unsigned at, unsigned part, unsigned lastPart) {
    const MotionArray& array = log_->arrays[access.region];
    const unsigned lane = access.thread % kWarpSize;
    LoggedWrite made{.index = index,
                     .step = step_,
                     .position = op_->position,
                     .array = static_cast<uint16_t>(access.region),
                     .thread = static_cast<uint16_t>(access.thread),
                     .shufflesBefore = shuffles_[access.thread / kWarpSize],
                     .isAtomic = access.operation == Operation::Atomic,
                     .isPartial = at + array.cellBytes > access.bytes || access.offset % array.cellBytes != 0};
    if (!made.isPartial) {
      std::memcpy(&made.before, &access.before[at], array.cellBytes);
      std::memcpy(&made.after, &access.after[at], array.cellBytes);
    }
    if (flow_->kind == OpFlow::Kind::Copies) made.madeFrom = copied_[lane][at];
    for (unsigned i = part;
         i <= lastPart && (flow_->kind == OpFlow::Kind::Stores || flow_->kind == OpFlow::Kind::Updates); ++i)
      made.madeFrom = log_->unite(made.madeFrom, held_->at(op_->in[op_->swaps ? 2 : 1 + i], lane));
    if (made.isAtomic && made.madeFrom == kNoLineage) {
      made.madeFrom = held_->at(op_->in[0], lane);
      made.choosesPlace = true;
    }
    // An atomic's result is what the element held before.
    if (made.isAtomic && !flow_->results.empty()) {
      held_->clear(op_->out[part], LaneMask{1} << lane);
      receive(op_->out[part], lane,
              log_->add(LoggedRead{.index = index, .step = step_, .array = made.array, .thread = made.thread}), array);
    }
    log_->add(made);
    const bool isFlatShared = array.space == Space::Shared && array.named.extents.size() < 2;
    if (isFlatShared && flow_->kind == OpFlow::Kind::Stores && access.bytes == array.cellBytes)
      continueFrom(made, op_->in[1]);
  }

  /// A thread that stores its sum often keeps it in a register too. Its next sum is drawn from where it stored that
  /// one, and not from all that went into it.
  void continueFrom(const LoggedWrite& write, Slot value) {
    if (write.madeFrom == kNoLineage) return;
    const LoggedRead stored{
        .index = write.index, .step = step_, .array = write.array, .thread = write.thread, .isKept = true};
    held_->replaceCopies(*warp_, value, write.thread % kWarpSize, log_->add(stored));
  }

  /// The values that a shuffle exchanges become a row of their own, so that a warp's reduction draws its tree too.
  /// False where they are no numbers of the row's type, as for the halves of a double.
  bool writeRegisters(const Warp& warp, LaneMask lanes, const WarpLineages::Lanes& given) {
    MotionArray& registers = log_->arrays.back();
    const std::optional<ElementType> type = types_[op_->in[1]];
    if (held_->isEmpty(op_->in[1]) || !type || elementBytes(*type) != kWord) return false;
    if (!registers.type) registers.type = type;
    if ((type == ElementType::F32) != (registers.type == ElementType::F32)) return false;
    forEachLane(lanes, [&](unsigned lane) {
      const auto array = static_cast<uint16_t>(log_->arrays.size() - 1);
      const auto thread = static_cast<uint16_t>(warp.thread(lane));
      const LoggedWrite made{.index = thread,
                             .after = static_cast<uint32_t>(warp.registers[op_->in[1]].lanes[lane]),
                             .step = step_,
                             .madeFrom = given[lane],
                             .position = op_->position,
                             .array = array,
                             .thread = thread,
                             .shufflesBefore = shuffles_[warp.index]};
      log_->add(made);
      continueFrom(made, op_->in[1]);
    });
    if (shuffles_[warp.index] < UINT8_MAX) ++shuffles_[warp.index];
    return true;
  }

  void shuffle(const Warp& warp, LaneMask lanes) {
    WarpLineages::Lanes given{};
    forEachLane(lanes, [&](unsigned lane) { given[lane] = held_->at(op_->in[1], lane); });
    const bool hasRow = writeRegisters(warp, lanes, given);
    WarpLineages::Lanes got{};
    forEachLane(lanes, [&](unsigned lane) {
      const unsigned sourceLane = shuffleSource(*op_, warp, lane);
      got[lane] = given[sourceLane];
      const LaneMask mask = lanes;
      if (!hasRow || !hasLane(mask, sourceLane)) return;
      got[lane] = log_->add(LoggedRead{.index = warp.thread(sourceLane),
                                       .step = step_,
                                       .array = static_cast<uint16_t>(log_->arrays.size() - 1),
                                       .thread = static_cast<uint16_t>(warp.thread(lane))});
    });
    clearResults(lanes);
    held_->set(op_->out[0], lanes, got);
    types_[op_->out[0]] = types_[op_->in[1]];
  }

  void reduce(const Warp& warp, LaneMask lanes) {
    WarpLineages::Lanes made{};
    for (LaneMask left = lanes; left != 0;) {
      const auto mask = static_cast<LaneMask>(warp.registers[op_->in[0]].lanes[firstLane(left)]);
      const LaneMask group = (mask & left) | LaneMask{1} << firstLane(left);
      Lineage all = kNoLineage;
      forEachLane(group, [&](unsigned lane) { all = log_->unite(all, held_->at(op_->in[1], lane)); });
      forEachLane(group, [&](unsigned lane) { made[lane] = all; });
      left &= ~group;
    }
    setResults(lanes, made, op_->in[1]);
  }

  FlowLog* log_;
  std::vector<WarpLineages> warps_;
  std::vector<uint8_t> shuffles_;  ///< For each warp, in this step.
  std::vector<RowClues> clues_;    ///< For each array.
  std::vector<std::optional<OpFlow>> flows_;
  // What kind of number each slot and each local word last held.
  std::vector<std::optional<ElementType>> types_;
  std::unordered_map<uint64_t, std::optional<ElementType>> localTypes_;
  std::optional<Moment> fullAt_;
  Moment step_ = 0;
  // Of the op that is running.
  const Op* op_ = nullptr;
  const Warp* warp_ = nullptr;
  const OpFlow* flow_ = nullptr;
  WarpLineages* held_ = nullptr;
  std::array<std::array<Lineage, 16>, kWarpSize> copied_{};  ///< For each lane and byte of an asynchronous copy.
};

}  // namespace

FlowLog recordFlow(Stepper& stepper, Moment from, Moment to) {
  FlowLog log;
  log.from = from;
  log.arrays = arraysOf(stepper);
  FlowRecorder recorder(stepper, log);
  stepper.replay(from, to, recorder);
  log.finish(recorder.fullAt().value_or(to));
  for (size_t i = 0; i < log.arrays.size(); ++i)
    log.arrays[i].rowLength = rowLengthOf(log.arrays[i], recorder.cluesTo(i), stepper.plan());
  return log;
}

}  // namespace warpdial::debug
