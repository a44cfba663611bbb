#include "engine/trace/decoder.h"

#include <set>

#include "engine/base/error.h"
#include "engine/compile/cubin_attributes.h"
#include "engine/trace/access_study.h"
#include "engine/trace/builder.h"
#include "engine/trace/hoisting.h"
#include "engine/trace/products_in_flight.h"
#include "engine/trace/reconvergence.h"
#include "engine/trace/recursion.h"

namespace warpdial::trace {
namespace {

using Kind = ptx::Operand::Kind;

constexpr size_t kMaxOps = 1'000'000;
constexpr size_t kMaxCallDepth = 200;

const Decode* findDecode(const ptx::Instruction& instruction) {
  static const DecodeTable floats = floatInstructions();
  static const DecodeTable others = [] {
    DecodeTable all;
    for (const auto family :
         {integerInstructions, bitInstructions, compareInstructions, convertInstructions, memoryInstructions,
          atomicInstructions, asyncInstructions, matrixInstructions, textureInstructions, surfaceInstructions,
          stackInstructions, warpInstructions, videoInstructions, clusterInstructions}) {
      all.merge(family());
    }
    return all;
  }();
  const bool isFloat = std::ranges::any_of(instruction.modifiers, [](const std::string& modifier) {
    return ptx::isFloat(ptx::kTypeNames.find(modifier).value_or(ptx::Type::B32));
  });
  if (const auto found = floats.find(instruction.opcode); found != floats.end() && isFloat) return &found->second;
  if (instruction.opcode == "barrier" && instruction.has("cluster")) return &others.at("barrier.cluster");
  const auto found = others.find(instruction.opcode);
  if (found == others.end()) return nullptr;
  return &found->second;
}

/// Gives every thread its own copy of `count` bytes of the kernel's parameters, from `offset` on, at in[0].
void copyParameter(const Op& op, Warp& warp, LaneMask lanes) {
  const auto bytes = warp.memory->parameters().subspan(op.offset, op.target);
  forEachLane(lanes, [&](unsigned lane) {
    warp.memory->write({.space = Space::Local, .address = warp[op.in[0]][lane]}, warp.thread(lane), bytes);
  });
}

/// 0 where the kernel has no `setmaxnreg`, or ptxas ignores it, as it does unless launch bounds fix this number.
unsigned registersBeforeResizing(const CompiledKernel& kernel) {
  if (cubinAttributes(kernel, CubinAttribute::ResizesRegisters).empty()) return 0;
  return static_cast<unsigned>(roundUp(static_cast<uint64_t>(kernel.resources.registers), 8));
}

class Decoder {
 public:
  Decoder(const Launch& launch, const CompiledKernel& kernel, const std::string& fileName, Memory& memory,
          CallMap* calls)
      : kernel_(kernel),
        fileName_(fileName),
        calls_(calls),
        context_{.code = code_, .slots = slots_, .memory = memory, .launch = launch} {}

  Code decodeKernel() {
    Frame frame(kernel_.entry());
    code_.firstReturnAfterWork = kernel_.firstReturnAfterWork;
    code_.blockThreads = static_cast<unsigned>(context_.launch.block.count());
    code_.threadRegisters = registersBeforeResizing(kernel_);
    for (size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const ptx::Variable& variable = kernel_.entry().parameters[i];
      frame.kernelParameters[variable.name] = kernel_.parameters[i].offset;
      if (!frame.addressTaken.contains(variable.name)) continue;
      Op op{.run = copyParameter};
      op.in[0] = slots_.constant(frame.locals[variable.name] = context_.memory.allocateLocal(variable, false));
      op.offset = kernel_.parameters[i].offset;
      op.target = static_cast<uint32_t>(variable.bytes);
      code_.ops.push_back(op);
    }
    decodeFunction(frame, 0);
    code_.ops.emplace_back().flow = Flow::Exit;
    layOut();
    // ptxas cannot tell how deep a recursion goes, and then reports no stack.
    code_.hasStack = kernel_.resources.stackBytes > 0 || !code_.recursions.empty();

    studyAccesses(code_, context_.memory);
    return std::move(code_);
  }

 private:
  /// A branch whose target is still an index into the function's instructions.
  struct Jump {
    size_t op = 0;
    size_t instruction = 0;
  };

  /// A function that is being inlined.
  struct Active {
    Frame* frame = nullptr;
    uint32_t start = 0;
    ProductWatch products;
    std::vector<Jump> jumps{};
    std::vector<std::pair<size_t, uint32_t>> recursions{};  ///< Each call back to it, and the op after that call.
  };

  uint32_t nextOp() const { return static_cast<uint32_t>(code_.ops.size()); }

  /// The ops that are made from now on come from there.
  void setOrigin(OpOrigin origin) {
    if (calls_ != nullptr) calls_->origins.resize(nextOp(), std::exchange(origin_, origin));
  }

  /// Orders the ops, and their origins with them.
  void layOut() {
    setOrigin({});
    // Until they are ordered, `position` is the old one plus 1. It is 0 for a jump that the ordering adds.
    for (uint32_t i = 0; i < code_.ops.size(); ++i) code_.ops[i].position = i + 1;
    code_.ops = orderForReconvergence(code_.ops);
    if (calls_ != nullptr) {
      std::vector<OpOrigin> origins(code_.ops.size());
      for (size_t i = 0; i < origins.size(); ++i) {
        if (code_.ops[i].position != 0) origins[i] = calls_->origins[code_.ops[i].position - 1];
      }
      calls_->origins = std::move(origins);
    }
    for (uint32_t i = 0; i < code_.ops.size(); ++i) code_.ops[i].position = i;
  }

  void decodeFunction(Frame& frame, int callerLine) {
    const ptx::Function& function = *frame.function;
    const OpOrigin caller = origin_;
    uint32_t call = 0;
    if (calls_ != nullptr) {
      call = static_cast<uint32_t>(calls_->calls.size());
      calls_->calls.push_back({.function = &function, .caller = caller.call, .callInstruction = caller.instruction});
    }
    const Slot firstSlot = code_.slots;
    uint64_t localStart = context_.memory.localEnd();
    for (const auto& [name, address] : frame.locals) localStart = std::min(localStart, address);
    active_.push_back({.frame = &frame, .start = nextOp(), .products = ProductWatch(function)});
    for (const ptx::Variable& variable : function.variables) {
      if (variable.space == ptx::StateSpace::Local || variable.space == ptx::StateSpace::Param) {
        frame.locals[variable.name] = context_.memory.allocateLocal(variable, variable.space == ptx::StateSpace::Local);
      }
    }
    prepareStack(context_, frame);
    std::vector<uint32_t> starts;
    for (const ptx::Instruction& instruction : function.instructions) {
      setOrigin({.call = call, .instruction = static_cast<uint32_t>(starts.size())});
      starts.push_back(nextOp());
      const int line = instruction.line != 0 ? instruction.line : callerLine;
      decodeOrDefer(frame, instruction, line);
      if (code_.ops.size() > kMaxOps)
        throw Untraceable(fmt::format("the kernel is over the tracer's limit of {} instructions", grouped(kMaxOps)));
    }
    setOrigin({.call = call});
    starts.push_back(nextOp());
    for (const Jump& jump : active_.back().jumps) code_.ops[jump.op].target = starts[jump.instruction];
    for (const auto& [index, back] : active_.back().recursions) {
      Recursion& recursion = code_.recursions[index];
      std::tie(recursion.firstSlot, recursion.endSlot) = std::pair(firstSlot, code_.slots);
      std::tie(recursion.localStart, recursion.localEnd) = std::pair(localStart, context_.memory.localEnd());
      Op test{.run = testRecursion};
      test.offset = index;
      test.out[0] = slots_.fresh();
      Op jump{.flow = Flow::Branch};
      jump.guard = test.out[0];
      jump.target = back;
      code_.ops.insert(code_.ops.end(), {test, jump});
    }
    active_.pop_back();
    if (calls_ == nullptr) return;
    calls_->calls[call].registers = frame.registers;
    calls_->calls[call].locals = frame.locals;
    if (call != 0) setOrigin(caller);
  }

  /// An instruction that cannot be decoded becomes an error only if a thread reaches it.
  void decodeOrDefer(Frame& frame, const ptx::Instruction& instruction, int line) {
    const uint32_t start = nextOp();
    const size_t jumps = active_.back().jumps.size();
    const Slot firstNewSlot = code_.slots;
    Builder builder(context_, frame, instruction, line);
    const auto holdPlace = [&] {
      if (calls_ != nullptr && nextOp() == start) code_.ops.push_back({.line = line, .starts = &instruction});
    };
    try {
      if (instruction.opcode == "call") holdPlace();
      decodeInstruction(builder, line);
      // What is hoisted keeps a register for good, and a debug build has thousands of such values.
      if (calls_ == nullptr) hoister_.consider(frame, instruction, start, firstNewSlot);
      // The debugger reports no faults.
      if (calls_ == nullptr) active_.back().products.addChecks(builder);
      holdPlace();
    } catch (const Undecodable& problem) {
      code_.ops.resize(start);
      active_.back().jumps.resize(jumps);
      for (Active& active : active_)
        std::erase_if(active.recursions, [&](const auto& call) { return call.second > start; });
      builder.emit(Flow::Unknown).target = static_cast<uint32_t>(code_.unknown.size());
      std::string reason;
      if (!problem.reason.empty()) reason = ": " + problem.reason;
      code_.unknown.push_back(
          fmt::format("{}:{}: the tracer does not know the instruction '{}'{} (line {} of the source, {} of the PTX)",
                      fileName_, line, instruction.mnemonic(), reason, line, instruction.ptxLine));
    }
    if (nextOp() > start && code_.ops[start].starts == nullptr) code_.ops[start].starts = &instruction;
  }

  void jumpTo(const Frame& frame, const ptx::Operand& label) {
    const auto found = frame.function->labels.find(label.name);
    if (found == frame.function->labels.end()) throw Undecodable();
    active_.back().jumps.push_back({.op = nextOp(), .instruction = found->second});
  }

  /// The slot of a predicate that holds where the instruction's guard does, and `value` equals `wanted`.
  Slot whereEqual(Builder& builder, Slot value, uint64_t wanted) {
    const Slot holds = slots_.fresh();
    builder.emit(lanewise([](uint64_t zero) { return zero; }), holds, {builder.constant(0)}).guard = kNoSlot;
    builder.emit(lanewise([](uint32_t x, uint32_t y) { return x == y; }), holds, {value, builder.constant(wanted)});
    return holds;
  }

  void decodeInstruction(Builder& builder, int line) {
    const ptx::Function& function = *builder.frame().function;
    const std::string_view opcode = builder.opcode();
    if (opcode == "bra") {
      jumpTo(builder.frame(), builder.operand(0));
      builder.emit(Flow::Branch);
    } else if (opcode == "ret") {
      active_.back().jumps.push_back({.op = nextOp(), .instruction = function.instructions.size()});
      builder.emit(Flow::Branch);
    } else if (opcode == "brx") {
      const auto table = function.branchTargets.find(builder.operand(1).name);
      if (table == function.branchTargets.end()) throw Undecodable();
      for (size_t i = 0; i < table->second.size(); ++i) {
        const Slot taken = whereEqual(builder, builder.source(0, ptx::Type::U32), i);
        jumpTo(builder.frame(), table->second[i]);
        builder.emitBranchIf(taken, false);
      }
    } else if (opcode == "exit") {
      builder.emit(Flow::Exit);
    } else if (opcode == "trap" || opcode == "brkpt") {
      builder.emit(Flow::Trap);
    } else if (opcode == "call") {
      decodeCall(builder, line);
    } else {
      const Decode* decode = findDecode(builder.instruction());
      if (decode == nullptr) throw Undecodable();
      (*decode)(builder);
      if (!builder.allTaken()) throw Undecodable();
      if (opcode == "selp") code_.ops.back().role = Role::Selects;
    }
  }

  /// Where a call's results and arguments lie in local memory.
  struct Call {
    std::vector<uint64_t> results;
    std::vector<uint64_t> arguments;
    int line = 0;

    bool suits(const ptx::Function& function) const {
      return !function.isEntry && function.parameters.size() == arguments.size() &&
             function.results.size() == results.size();
    }
  };

  static std::vector<uint64_t> addressesOf(const ptx::Operand& list, const Frame& frame) {
    std::vector<uint64_t> addresses;
    for (const ptx::Operand& part : list.parts) {
      const auto found = frame.locals.find(part.name);
      if (found == frame.locals.end()) throw Undecodable();
      addresses.push_back(found->second);
    }
    return addresses;
  }

  void decodeCall(Builder& builder, int line) {
    const bool hasResults = builder.operand(0).kind == Kind::List;
    const auto nameAt = static_cast<size_t>(hasResults);  // The callee comes after the results.
    const ptx::Operand& name = builder.operand(nameAt);
    Call call;
    call.line = line;
    if (hasResults) call.results = addressesOf(builder.operand(0), builder.frame());
    if (builder.operandCount() > nameAt + 1) call.arguments = addressesOf(builder.operand(nameAt + 1), builder.frame());
    if (name.kind != Kind::Symbol) {
      callThrough(builder, builder.source(name, ptx::Type::U64), call);
      return;
    }
    const ptx::Function* callee = kernel_.module.findFunction(name.name);
    if (callee == nullptr) {
      std::vector<Slot> arguments;
      arguments.reserve(call.arguments.size());
      for (const uint64_t address : call.arguments) arguments.push_back(builder.constant(address));
      uint64_t result = 0;
      if (!call.results.empty()) result = call.results[0];
      if (!callLibrary(builder, name.name, builder.constant(result), arguments))
        throw Undecodable{"it calls " + ptx::plainName(name.name)};
      return;
    }
    if (!call.suits(*callee)) throw Undecodable();
    const size_t skip = nextOp();
    if (builder.instruction().guard) {
      Op& op = builder.emit(Flow::Branch);
      op.guardNegated = !op.guardNegated;
    }
    callDirectly(*callee, call);
    if (builder.instruction().guard) code_.ops[skip].target = nextOp();
  }

  /// Every function that could be meant is tried in turn.
  void callThrough(Builder& builder, Slot pointer, const Call& call) {
    std::vector<size_t> returns;
    for (const std::string& name : kernel_.module.pointedToFunctions()) {
      const ptx::Function& callee = *kernel_.module.findFunction(name);
      if (!call.suits(callee)) continue;
      const Slot chosen = whereEqual(builder, pointer, context_.memory.findVariable(name).value().address);
      const size_t skip = nextOp();
      builder.emitBranchIf(chosen, true);
      callDirectly(callee, call);
      returns.push_back(nextOp());
      code_.ops.emplace_back().flow = Flow::Branch;
      code_.ops[skip].target = nextOp();
    }
    builder.emit(Flow::Trap, {pointer});
    for (const size_t op : returns) code_.ops[op].target = nextOp();
  }

  void callDirectly(const ptx::Function& function, const Call& call) {
    const auto outer =
        std::ranges::find(active_, &function, [](const Active& active) { return active.frame->function; });
    if (outer != active_.end()) {
      callBack(*outer, call);
      return;
    }
    if (active_.size() > kMaxCallDepth) throw Undecodable{"its calls are nested too deeply"};
    // The callee's parameters are second names for the caller's.
    Frame callee(function);
    for (size_t i = 0; i < call.results.size(); ++i) callee.locals[function.results[i].name] = call.results[i];
    for (size_t i = 0; i < call.arguments.size(); ++i) callee.locals[function.parameters[i].name] = call.arguments[i];
    decodeFunction(callee, call.line);
  }

  void callBack(Active& outer, const Call& call) {
    const ptx::Function& function = *outer.frame->function;
    Recursion recursion;
    for (size_t i = 0; i < call.arguments.size(); ++i)
      recursion.arguments.push_back({.from = call.arguments[i],
                                     .to = outer.frame->locals[function.parameters[i].name],
                                     .bytes = function.parameters[i].bytes});
    for (size_t i = 0; i < call.results.size(); ++i)
      recursion.results.push_back({.from = outer.frame->locals[function.results[i].name],
                                   .to = call.results[i],
                                   .bytes = function.results[i].bytes});
    Op enter{.run = enterRecursion};
    enter.offset = code_.recursions.size();
    enter.line = call.line;
    Op leave = enter;
    leave.run = leaveRecursion;
    Op jump{.flow = Flow::Branch};
    jump.target = outer.start;
    code_.ops.insert(code_.ops.end(), {enter, jump, leave});
    outer.recursions.emplace_back(enter.offset, nextOp() - 1);
    code_.recursions.push_back(std::move(recursion));
  }

  const CompiledKernel& kernel_;
  const std::string& fileName_;
  CallMap* calls_;
  OpOrigin origin_;
  Code code_;
  Slots slots_{code_};
  Hoister hoister_{code_};
  DecodeContext context_;
  std::vector<Active> active_;
};

}  // namespace

bool knowsOpcode(const std::string& opcode) {
  constexpr std::array<std::string_view, 7> kOfControl{"bra", "ret", "brx", "exit", "trap", "brkpt", "call"};
  ptx::Instruction instruction;
  instruction.opcode = opcode;
  instruction.modifiers = {"f32"};
  return std::ranges::count(kOfControl, opcode) > 0 || findDecode(instruction) != nullptr;
}

Code decode(const Launch& launch, const CompiledKernel& kernel, const std::string& fileName, Memory& memory,
            CallMap* calls) {
  return Decoder(launch, kernel, fileName, memory, calls).decodeKernel();
}

}  // namespace warpdial::trace
