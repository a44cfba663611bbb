#include "engine/trace/builder.h"

#include <fmt/format.h>
#include "engine/trace/ops/cluster.h"

namespace warpdial::trace {

using Kind = ptx::Operand::Kind;

namespace {

void countRegisters(const ptx::Operand& operand, std::unordered_map<std::string_view, unsigned>& counts) {
  if (operand.kind == Kind::Register) ++counts[operand.name];
  for (const ptx::Operand& part : operand.parts) countRegisters(part, counts);
}

Role roleOfAccess(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "atom" || opcode == "red") return Role::Updates;
  if (opcode == "st" && instruction.has("async")) return Role::Stores;
  if (instruction.has("bulk")) return Role::CopiesInBulk;
  if (instruction.has("test_wait") || instruction.has("try_wait")) return Role::TestsPhase;
  if (opcode == "mbarrier" || instruction.has("mbarrier")) return Role::ChangesPhase;
  if (opcode == "cp") return Role::Copies;
  const bool stores = opcode.starts_with("st") || instruction.has("store");
  const bool isArgument = instruction.has("param") || instruction.has("param::func") || instruction.has("param::entry");
  if (isArgument) return stores ? Role::StoresArgument : Role::LoadsArgument;
  return stores ? Role::Stores : Role::Loads;
}

/// For %lanemask_eq, _lt, _le, _gt and _ge.
Register laneMasks(std::string_view relation) {
  Register masks{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const bool includesOwn = relation == "le" || relation == "gt";
    const LaneMask below = firstLanes(lane + toBits(includesOwn));
    masks[lane] = below;
    if (relation[0] != 'l') masks[lane] = ~below;
    if (relation == "eq") masks[lane] = LaneMask{1} << lane;
  }
  return masks;
}

}  // namespace

Frame::Frame(const ptx::Function& own) : function(&own), roots(own) {
  for (const ptx::Instruction& instruction : own.instructions) {
    for (const ptx::Operand& operand : instruction.operands) {
      countRegisters(operand, mentioned);
      if (operand.kind == Kind::Symbol) addressTaken.insert(operand.name);
    }
    if (!instruction.operands.empty() && instruction.operands[0].kind != Kind::Address)
      countRegisters(instruction.operands[0], written);
    if (instruction.opcode == "ld" && instruction.machineBytes == 0U)
      absentLoads[toBits(instruction.has("shared"))] = true;
  }
}

unsigned Frame::mentions(const std::string& name) const {
  const auto found = mentioned.find(name);
  if (found == mentioned.end()) return 0;
  return found->second;
}

bool Frame::isPredicate(const std::string& name) const {
  const std::string plain = name.substr(0, name.find('#'));
  return function->predicates.contains(plain.substr(0, plain.find_last_not_of("0123456789") + 1));
}

Slot Slots::constant(const Register& lanes) { return code_->constants.emplace_back(fresh(), lanes).first; }

Slot Slots::constant(uint64_t value) {
  const auto [entry, added] = uniform_.try_emplace(value);
  if (added) {
    Register lanes;
    lanes.fill(value);
    entry->second = constant(lanes);
  }
  return entry->second;
}

Slot Slots::temporary() {
  if (temporariesInUse_ == code_->temporaries.size()) code_->temporaries.push_back(fresh());
  return code_->temporaries[temporariesInUse_++];
}

Builder::Builder(const DecodeContext& context, Frame& frame, const ptx::Instruction& instruction, int line)
    : context_(context),
      frame_(frame),
      instruction_(instruction),
      line_(line),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {
  context.slots.releaseTemporaries();
  if (instruction.guard && instruction.guard->kind == Kind::Register) guard_ = destination(*instruction.guard);
}

bool Builder::take(std::string_view modifier) { return takeOneOf({modifier}).has_value(); }

std::optional<size_t> Builder::takeOneOf(std::initializer_list<std::string_view> modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers);
  if (found == modifiers_.end()) return std::nullopt;
  const size_t index = std::ranges::find(modifiers, *found) - modifiers.begin();
  modifiers_.erase(found);
  return index;
}

size_t Builder::needOneOf(std::initializer_list<std::string_view> modifiers) {
  const auto index = takeOneOf(modifiers);
  if (!index) throw Undecodable();
  return *index;
}

ptx::Type Builder::takeType() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = ptx::kTypeNames.find(modifier)) {
      take(modifier);
      return *type;
    }
  }
  throw Undecodable();
}

std::optional<Rounding> Builder::takeRounding() {
  const auto index = takeOneOf({"rn", "rz", "rm", "rp"});
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

void Builder::ignore(std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    std::erase_if(modifiers_,
                  [&](std::string_view modifier) { return modifier.substr(0, modifier.find(':')) == prefix; });
  }
}

const ptx::Operand& Builder::operand(size_t index) const {
  if (index >= operandCount()) throw Undecodable();
  return instruction_.operands[index];
}

Slot Builder::destination(const ptx::Operand& operand) {
  if (operand.kind == Kind::Sink) return context_.slots.temporary();
  if (operand.kind == Kind::List && operand.parts.size() == 1) return destination(operand.parts[0]);
  if (operand.kind != Kind::Register || !operand.selector.empty()) throw Undecodable();
  const auto [entry, added] = frame_.registers.try_emplace(operand.name);
  if (added) entry->second = context_.slots.fresh();
  return entry->second;
}

Slot Builder::source(const ptx::Operand& operand, ptx::Type type) {
  if (operand.isLiteral() && type == ptx::Type::Pred) return constant(toBits(operand.bits != 0));
  if (operand.isLiteral()) return constant(operand.literalAs(type));
  if (operand.kind == Kind::Symbol) {
    const auto variable = findVariable(operand.name);
    if (!variable) return special(operand.name);
    if (variable->space == Space::Shared) return ownSharedAddress(*this, variable->address + operand.bits);
    return constant(variable->address + operand.bits);
  }
  const Slot slot = destination(operand);
  if (!operand.negated) return slot;
  if (type != ptx::Type::Pred) throw Undecodable();
  return compute(lanewise([](uint64_t p) { return ~p & 1; }), {slot});
}

std::optional<Location> Builder::findVariable(const std::string& name) const {
  const auto local = frame_.locals.find(name);
  if (local != frame_.locals.end()) return Location{.space = Space::Local, .address = local->second};
  return context_.memory.findVariable(name);
}

void Builder::findArray(const ptx::Operand& address, Op& op) const {
  const std::string& name = address.parts[0].name;
  if (const auto array = frame_.roots.stackArrayOf(name)) {
    op.bounds = {.base = frame_.locals.at(std::string(array->frame)) + array->bounds.base,
                 .bytes = array->bounds.bytes};
    return;
  }
  const auto variable = findVariable(std::string(frame_.roots.variableOf(name)));
  if (!variable) return;
  const bool isStaticShared =
      variable->space == Space::Shared && variable->address < kFlatBase + context_.memory.staticSharedBytes();
  if (!isStaticShared && variable->space != Space::Constant) return;
  op.array = context_.memory.regionNear(*variable);
  const Region& region = context_.memory.regions()[op.array];
  op.bounds = {.base = region.base, .bytes = region.bytes};
}

Slot Builder::special(const std::string& name) {
  const size_t dot = name.find('.');
  const std::string_view base = std::string_view(name).substr(0, dot);
  const bool endsInOneLetter = dot != std::string::npos && dot + 2 == name.size();  // As "%tid.x" does.
  if (endsInOneLetter && kAxisNames.find(name.back()) < 3) {
    const auto axis = static_cast<unsigned>(kAxisNames.find(name.back()));
    if (base == "%tid") return slotOf(Special::TidX, axis);
    if (base == "%ctaid") return slotOf(Special::CtaidX, axis);
    if (base == "%ntid") return constant(context_.launch.block[axis]);
    if (base == "%nctaid") return constant(context_.launch.grid[axis]);
  }
  if (name == "%laneid") return slotOf(Special::LaneId);
  if (name == "%warpid") return slotOf(Special::WarpId);
  if (name.starts_with("%clock") || name.starts_with("%globaltimer")) {
    context_.code.readsClock = true;
    if (name.ends_with("_hi"))
      return compute(lanewise([](uint64_t clock) { return clock >> 32; }), {slotOf(Special::Clock)});
    return slotOf(Special::Clock);
  }
  if (name == "%nsmid") return constant(1);
  if (const auto slot = clusterRegister(*this, name)) return *slot;
  if (name == "%nwarpid") return constant(context_.launch.warpsPerBlock());
  const uint64_t sharedBytes = context_.memory.staticSharedBytes() + context_.launch.sharedBytes;
  if (name == "%total_smem_size") return constant(roundUp(sharedBytes, 128));
  if (name == "%aggr_smem_size") return constant(sharedBytes + 1024);  // With what CUDA reserves.
  // The two halves of the address where cooperative groups count the blocks that have arrived.
  if (name == "%envreg1") return constant(context_.memory.device().gridBarrier() >> 32);
  if (name == "%envreg2") return constant(context_.memory.device().gridBarrier() & 0xFFFF'FFFF);
  if (name == kGroupScratch) return ownSharedAddress(*this, kFlatBase);
  if (name == "%dynamic_smem_size") return constant(context_.launch.sharedBytes);
  if (name == "%smid" || name == "%gridid" || name == "%current_graph_exec" || name.starts_with("%envreg") ||
      name.starts_with("%pm"))
    return constant(0);
  if (name.starts_with("%lanemask_")) return context_.slots.constant(laneMasks(name.substr(name.size() - 2)));
  throw Undecodable{"it uses " + name};
}

Op& Builder::emit(Handler run, Slot out, std::initializer_list<Slot> in) {
  Op& op = context_.code.ops.emplace_back();
  op.run = run;
  op.guard = guard_;
  op.guardNegated = instruction_.guard && instruction_.guard->negated;
  op.line = line_;
  op.out[0] = out;
  std::ranges::copy(in, op.in.begin());
  return op;
}

Op& Builder::emit(Flow flow, std::initializer_list<Slot> in) {
  Op& op = emit(nullptr, kNoSlot, in);
  op.flow = flow;
  return op;
}

Slot Builder::compute(Handler run, std::initializer_list<Slot> in) {
  return lastComputed_ = emit(run, context_.slots.temporary(), in).out[0];
}

void Builder::move(Slot out, Slot in) {
  // The op that has just computed a temporary may as well put it in its place.
  std::vector<Op>& ops = context_.code.ops;
  if (lastComputed_ == in && ops.back().out[0] == in) {
    ops.back().out[0] = out;
    return;
  }
  emit(lanewise([](uint64_t bits) { return bits; }), out, {in});
}

void Builder::assignConstant(const ptx::Operand& result, uint64_t value) {
  const Slot slot = destination(result);
  if (result.kind == Kind::Register && frame_.written[result.name] == 1) {
    context_.code.constants.emplace_back(slot, Register()).second.fill(value);
  } else {
    move(slot, constant(value));
  }
}

void Builder::emitAccess(Handler run, const Op& described) {
  Op& op = emit(run, kNoSlot, {});
  const Op common = std::exchange(op, described);
  std::tie(op.run, op.guard, op.guardNegated, op.line) =
      std::tie(common.run, common.guard, common.guardNegated, common.line);
  op.role = roleOfAccess(instruction_);
  op.target = static_cast<uint32_t>(context_.code.accesses.size());
  context_.code.accesses.resize(op.target + 2);  // A copy makes two requests.

  // Only global memory can carry news of another block.
  if (op.space.value_or(Space::Global) != Space::Global) op.progress = Progress::None;
  context_.code.polls |= op.progress == Progress::Poll;
  context_.code.merges |= op.merging != Merging::None;
}

void Builder::emitBranchIf(Slot predicate, bool negated) {
  Op& op = emit(Flow::Branch);
  op.guard = predicate;
  op.guardNegated = negated;
}

void Builder::emitPlain(Handler run, ptx::Type type, size_t sources) {
  if (operandCount() != sources + 1) throw Undecodable();
  decltype(Op::in) in{};
  for (size_t i = 0; i < sources; ++i) in[i] = source(i + 1, type);
  emit(run, destination(), {}).in = in;
}

std::span<const ptx::Operand> elementsOf(const ptx::Operand& operand) {
  if (operand.kind == Kind::List) return operand.parts;
  return std::span(&operand, 1);
}

}  // namespace warpdial::trace
