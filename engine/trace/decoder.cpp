#include "engine/trace/decoder.h"

#include "engine/base/error.h"
#include "engine/trace/builder.h"
#include "engine/trace/reconvergence.h"

namespace warpdial::trace {
namespace {

constexpr size_t kMaxOps = 1'000'000;

const Decode* findDecode(const ptx::Instruction& instruction) {
  static const DecodeTable floats = floatInstructions();
  static const DecodeTable others = [] {
    DecodeTable all;
    for (const auto family : {integerInstructions, bitInstructions, compareInstructions, convertInstructions,
                              memoryInstructions, textureInstructions, warpInstructions}) {
      all.merge(family());
    }
    return all;
  }();
  const auto type = instruction.modifiers.empty() ? std::nullopt : ptx::kTypeNames.find(instruction.modifiers.back());
  if (const auto found = floats.find(instruction.opcode); found != floats.end() && type && ptx::isFloat(*type)) {
    return &found->second;
  }
  const auto found = others.find(instruction.opcode);
  return found == others.end() ? nullptr : &found->second;
}

class Decoder {
 public:
  Decoder(const Experiment& experiment, const CompiledKernel& kernel, Memory& memory)
      : kernel_(kernel), fileName_(experiment.program.fileName), context_{code_, slots_, memory, experiment.launch} {}

  Code decodeKernel() {
    Frame frame;
    frame.function = &kernel_.entry();
    for (size_t i = 0; i < kernel_.parameters.size(); ++i) {
      frame.kernelParameters[kernel_.entry().parameters[i].name] = kernel_.parameters[i].offset;
    }
    decodeFunction(frame, 0);
    code_.ops.emplace_back().flow = Flow::Exit;
    code_.ops = orderForReconvergence(code_.ops);
    return std::move(code_);
  }

 private:
  /// A branch whose target is still an index into the function's instructions.
  struct Jump {
    size_t op = 0;
    size_t instruction = 0;
  };

  uint32_t nextOp() const { return static_cast<uint32_t>(code_.ops.size()); }

  void decodeFunction(Frame& frame, int callerLine) {
    const ptx::Function& function = *frame.function;
    callStack_.push_back(&function);
    for (const ptx::Variable& variable : function.variables) {
      if (variable.space == ptx::StateSpace::Local || variable.space == ptx::StateSpace::Param) {
        frame.locals[variable.name] = context_.memory.allocateLocal(variable, variable.space == ptx::StateSpace::Local);
      }
    }
    std::vector<uint32_t> starts;
    std::vector<Jump> jumps;
    for (const ptx::Instruction& instruction : function.instructions) {
      starts.push_back(nextOp());
      const int line = instruction.line != 0 ? instruction.line : callerLine;
      Builder builder(context_, frame, instruction, line);
      try {
        decodeInstruction(builder, instruction, line, jumps);
      } catch (const Undecodable& problem) {
        code_.ops.resize(starts.back());
        builder.emit(Flow::Unknown).target = static_cast<uint32_t>(code_.unknown.size());
        code_.unknown.push_back(fmt::format(
            "{}:{}: the tracer does not know the instruction '{}'{}{} (line {} of the source, {} of the PTX)",
            fileName_, line, instruction.mnemonic(), problem.reason.empty() ? "" : ": ", problem.reason, line,
            instruction.ptxLine));
      }
      if (nextOp() > starts.back() && code_.ops[starts.back()].starts == nullptr)
        code_.ops[starts.back()].starts = &instruction;
      if (code_.ops.size() > kMaxOps)
        fail("the kernel is over the tracer's limit of {} instructions", grouped(kMaxOps));
    }
    starts.push_back(nextOp());
    for (const Jump& jump : jumps) code_.ops[jump.op].target = starts[jump.instruction];
    callStack_.pop_back();
  }

  void decodeInstruction(Builder& builder, const ptx::Instruction& instruction, int line, std::vector<Jump>& jumps) {
    const ptx::Function& function = *builder.frame().function;
    const std::string_view opcode = builder.opcode();
    if (opcode == "bra" || opcode == "ret") {
      size_t target = function.instructions.size();
      if (opcode == "bra") {
        const auto label = function.labels.find(builder.operand(0).name);
        if (label == function.labels.end()) throw Undecodable();
        target = label->second;
      }
      jumps.push_back({nextOp(), target});
      builder.emit(Flow::Branch);
    } else if (opcode == "exit") {
      builder.emit(Flow::Exit);
    } else if (opcode == "trap") {
      builder.emit(Flow::Trap);
    } else if (opcode == "call") {
      decodeCall(builder, instruction, line);
    } else {
      const Decode* decode = findDecode(instruction);
      if (decode == nullptr) throw Undecodable();
      (*decode)(builder);
      if (!builder.allTaken()) throw Undecodable();
    }
  }

  /// The callee's parameters are second names for the caller's.
  static void alias(const std::vector<ptx::Variable>& formal, const ptx::Operand& actual, const Frame& caller,
                    Frame& callee) {
    if (formal.size() != actual.parts.size()) throw Undecodable();
    for (size_t i = 0; i < formal.size(); ++i) {
      const auto found = caller.locals.find(actual.parts[i].name);
      if (found == caller.locals.end()) throw Undecodable();
      callee.locals[formal[i].name] = found->second;
    }
  }

  void decodeCall(Builder& builder, const ptx::Instruction& instruction, int line) {
    const size_t nameAt = builder.operand(0).kind == ptx::Operand::Kind::List ? 1 : 0;
    const ptx::Operand& name = builder.operand(nameAt);
    if (name.name == "vprintf") return;  // Its text is not shown, and it touches none of the kernel's memory.
    if (name.name == "__assertfail") {
      builder.emit(Flow::Trap);
      return;
    }
    Frame callee;
    callee.function = kernel_.module.findFunction(name.name);
    if (name.kind != ptx::Operand::Kind::Symbol) throw Undecodable{"it calls through a pointer"};
    if (callee.function == nullptr) throw Undecodable{"it calls " + ptx::plainName(name.name)};
    if (std::ranges::count(callStack_, callee.function) > 0) throw Undecodable{"the call is recursive"};
    if (nameAt == 1) alias(callee.function->results, builder.operand(0), builder.frame(), callee);
    if (!callee.function->parameters.empty()) {
      alias(callee.function->parameters, builder.operand(nameAt + 1), builder.frame(), callee);
    }
    const size_t skip = nextOp();
    if (instruction.guard) {
      Op& op = builder.emit(Flow::Branch);
      op.guardNegated = !op.guardNegated;
    }
    decodeFunction(callee, line);
    if (instruction.guard) code_.ops[skip].target = nextOp();
  }

  const CompiledKernel& kernel_;
  std::string fileName_;
  Code code_;
  Slots slots_{code_};
  DecodeContext context_;
  std::vector<const ptx::Function*> callStack_;
};

}  // namespace

Code decode(const Experiment& experiment, const CompiledKernel& kernel, Memory& memory) {
  return Decoder(experiment, kernel, memory).decodeKernel();
}

}  // namespace warpdial::trace
