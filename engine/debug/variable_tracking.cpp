#include "engine/debug/variable_tracking.h"

#include <fmt/core.h>

#include "engine/debug/stack_promotion.h"

namespace warpdial::debug {
namespace {

using ptx::Instruction;
using ptx::Storage;

bool endsFlow(const Instruction& instruction) {
  return !instruction.guard && (instruction.opcode == "bra" || instruction.opcode == "brx" ||
                                instruction.opcode == "ret" || instruction.opcode == "exit");
}

/// Code that is inlined from another file takes the line of its call, which may have no instruction of its own, as with
/// `block.sync()`. What is left takes the line of what precedes it.
void fillInLines(ptx::Function& function, const std::vector<ptx::Scope>& scopes) {
  std::vector<Instruction>& code = function.instructions;
  for (size_t index = scopes.size(); index-- > 0;) {
    const ptx::Scope* scope = &scopes[index];
    for (size_t i = scope->range.begin; scope->callLine != 0 && i < std::min(scope->range.end, code.size()); ++i) {
      if (code[i].line == 0) std::tie(code[i].line, code[i].column) = std::pair(scope->callLine, 1);
    }
  }
  if (code.front().line == 0) return;
  for (size_t i = 1; i < code.size(); ++i) {
    if (code[i].line != 0) continue;
    code[i].line = code[i - 1].line;
    code[i].column = code[i - 1].column;
  }
}

size_t prologueEndOf(const ptx::Function& function) {
  const std::vector<Instruction>& code = function.instructions;
  const auto isInBody = [&](const Instruction& instruction) { return instruction.place != code.front().place; };
  return std::ranges::find_if(code, isInBody) - code.begin();
}

bool touches(const Instruction& instruction, const ptx::SourceVariable& variable) {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (operands.empty()) return false;
  if (variable.storage.kind == Storage::Kind::Register) return operands[0].name == variable.storage.name;
  // A store to it, or the taking of its address.
  const auto isInside = [&](uint64_t offset) { return offset - variable.storage.offset < variable.type->bytes; };
  if (operands.size() == 3 && operands[1].name == kStackRegister) return isInside(operands[2].bits);
  return operands[0].parts.size() == 1 && operands[0].parts[0].name == kStackRegister && isInside(operands[0].bits);
}

/// All that one macro makes has one place in the source, and the compiler then starts a scope late: that of a `for`
/// after its variable has been set. So each scope is made to hold all that sets its variables.
void widenScopes(const ptx::Function& function, std::vector<ptx::Scope>& scopes) {
  const auto include = [](ptx::CodeRange& range, ptx::CodeRange more) {
    if (more.begin >= more.end) return;
    if (range.begin >= range.end) range = more;
    range = {.begin = std::min(range.begin, more.begin), .end = std::max(range.end, more.end)};
  };
  for (size_t index = scopes.size(); index-- > 1;) {
    ptx::Scope& scope = scopes[index];
    for (const ptx::SourceVariable& variable : scope.variables) {
      const bool isFollowed = variable.isOnStack || variable.storage.kind == Storage::Kind::Register;
      if (!scope.isInKernelsFile || variable.isParameter || !isFollowed) continue;
      for (size_t i = 0; i < function.instructions.size(); ++i) {
        if (touches(function.instructions[i], variable)) include(scope.range, {.begin = i, .end = i + 1});
      }
    }
    include(scopes[scope.parent].range, scope.range);
  }
}

class VariableTracker {
 public:
  VariableTracker(CodeEdits& edits, ptx::FunctionScopes& scopes)
      : edits_(edits), code_(edits.function().instructions), scopes_(scopes.scopes) {
    const ptx::Function& function = edits.function();
    for (size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].operands.empty()) continue;
      const ptx::Operand& first = code_[i].operands[0];
      if (const auto label = function.labels.find(first.name); label != function.labels.end())
        jumps_.push_back({.from = i, .to = label->second});
      if (first.kind == ptx::Operand::Kind::Address) continue;
      writes_[first.name].push_back(i);
      for (const ptx::Operand& part : first.parts) writes_[part.name].push_back(i);
    }
  }

  void run() {
    for (size_t i = 0; i < scopes_.size(); ++i) {
      ptx::Scope& scope = scopes_[i];
      if (!scope.isInKernelsFile || scope.variables.empty()) continue;
      const std::set<size_t> ways = waysInto(scope.range);
      for (ptx::SourceVariable& variable : scope.variables) {
        // The parameters of an inlined call are set before its scope starts, each time.
        const bool isAlwaysSet = variable.isParameter && i > 0;
        if (variable.storage.kind == Storage::Kind::Scattered) gather(variable.storage);
        if (!isAlwaysSet) forgetAt(ways, variable);
      }
    }
  }

 private:
  struct Jump {
    size_t from = 0;
    size_t to = 0;
  };

  /// The instructions after which a thread may be in the scope afresh. At a function's start, that is its first.
  std::set<size_t> waysInto(const ptx::CodeRange& range) const {
    if (range.begin == 0) return {0};
    std::set<size_t> ways;
    if (!endsFlow(code_[range.begin - 1])) ways.insert(range.begin - 1);
    for (const Jump& jump : jumps_) {
      // A jump back into the middle is that of a loop inside the scope.
      if (range.holds(jump.to) && (jump.from < range.begin || jump.to == range.begin)) ways.insert(jump.from);
    }
    return ways;
  }

  /// What follows runs only where the instruction did.
  void addAfter(size_t index, Instruction instruction) {
    instruction.guard = code_[index].guard;
    edits_.addAfter(index, std::move(instruction));
  }

  /// The compiler lists a variable's registers in the order of the code, which is wrong for a thread that has jumped.
  /// So the value is copied at each place where the list changes, and the last copy that a thread made is the right
  /// one.
  void gather(Storage& storage) {
    const std::string name = fmt::format("%varCopy{}", gathered_++);
    std::vector<size_t>& copies = writes_[name];
    for (const Storage::Piece& piece : storage.pieces) {
      const Instruction copy =
          moveInto(name, piece.name.empty() ? integerOperand(piece.bits) : registerOperand(piece.name));
      const size_t start = piece.range.begin;
      if (start > 0 && !endsFlow(code_[start - 1])) {
        addAfter(start - 1, copy);
        copies.push_back(start - 1);
      } else if (start < code_.size() && (start > 0 || piece.name.empty())) {
        edits_.addBefore(start, copy);
        copies.push_back(start);
      }
      if (piece.name.empty()) continue;
      for (const size_t write : writes_[piece.name]) {
        if (!piece.range.holds(write)) continue;
        addAfter(write, copy);
        copies.push_back(write);
      }
    }
    storage = {.kind = Storage::Kind::Register, .name = name};
  }

  void forgetAt(const std::set<size_t>& ways, ptx::SourceVariable& variable) {
    Storage& storage = variable.storage;
    Instruction forget{.opcode = "forget"};
    if (storage.kind == Storage::Kind::Register) {
      storage.flag = storage.name + "Set";
      forget = moveInto(storage.flag, integerOperand(0));
      for (const size_t write : writes_[storage.name]) {
        const Instruction set = moveInto(storage.flag, integerOperand(1));
        if (code_[write].opcode == "bra" || endsFlow(code_[write])) {
          edits_.addBefore(write, set);
        } else {
          addAfter(write, set);
        }
      }
    } else if (variable.isOnStack) {
      const ptx::Operand stack{.kind = ptx::Operand::Kind::Symbol, .name = storage.name};
      forget.operands = {{.kind = ptx::Operand::Kind::Address, .bits = storage.offset, .parts = {stack}},
                         integerOperand(variable.type->bytes)};
    } else {
      return;
    }
    for (const size_t way : ways) edits_.addBefore(way, forget);
  }

  CodeEdits& edits_;
  const std::vector<Instruction>& code_;
  std::vector<ptx::Scope>& scopes_;
  std::vector<Jump> jumps_;
  std::map<std::string, std::vector<size_t>> writes_;  ///< The instructions that write each register.
  int gathered_ = 0;
};

}  // namespace

void trackVariables(ptx::Module& module, ptx::DebugInfo& info) {
  for (ptx::Function& function : module.functions) {
    if (function.instructions.empty()) continue;
    ptx::FunctionScopes& scopes = info.functions[function.name];
    fillInLines(function, scopes.scopes);
    scopes.prologueEnd = prologueEndOf(function);
    CodeEdits edits(function);
    promoteStackScalars(edits, scopes);
    widenScopes(function, scopes.scopes);
    VariableTracker(edits, scopes).run();
    edits.apply(scopes);
  }
}

}  // namespace warpdial::debug
