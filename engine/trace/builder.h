// What an instruction family needs in order to turn one PTX instruction into ops.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <unordered_map>

#include "engine/base/small_float.h"
#include "engine/trace/lanewise.h"
#include "engine/trace/roots.h"

namespace warpdial::trace {

/// Hands out slots. Constants are shared; temporaries last for one instruction.
class Slots {
 public:
  explicit Slots(Code& code) : code_(&code) {}

  Slot fresh() { return code_->slots++; }
  Slot constant(const Register& lanes);
  Slot constant(uint64_t value);
  Slot temporary();
  void releaseTemporaries() { temporariesInUse_ = 0; }

 private:
  Code* code_;
  std::map<uint64_t, Slot> uniform_;
  size_t temporariesInUse_ = 0;
};

/// The names of one function, at one call site.
struct Frame {
  explicit Frame(const ptx::Function& own);

  /// How often the function's operands name a register.
  unsigned mentions(const std::string& name) const;
  bool isPredicate(const std::string& name) const;

  const ptx::Function* function;
  std::unordered_map<std::string_view, unsigned> mentioned;
  std::unordered_map<std::string_view, unsigned> written;  ///< How often a register is in the first operand.
  Roots roots;
  std::set<std::string> addressTaken;
  std::array<bool, 2> absentLoads{};  ///< Whether ptxas dropped a global load, and a shared one.
  std::map<std::string, Slot> registers;
  std::map<std::string, uint64_t> locals;            ///< Local variables and call parameters: local addresses.
  std::map<std::string, uint64_t> kernelParameters;  ///< Offsets into Memory::parameters().
};

struct DecodeContext {
  Code& code;
  Slots& slots;
  Memory& memory;
  const Launch& launch;
};

class Builder {
 public:
  Builder(const DecodeContext& context, Frame& frame, const ptx::Instruction& instruction, int line);

  std::string_view opcode() const { return instruction_.opcode; }
  const ptx::Instruction& instruction() const { return instruction_; }
  Code& code() const { return context_.code; }
  const Frame& frame() const { return frame_; }
  const Memory& memory() const { return context_.memory; }
  const Launch& launch() const { return context_.launch; }

  // Modifiers are taken as they are understood. One that is left over makes the instruction unknown.
  bool take(std::string_view modifier);
  std::optional<size_t> takeOneOf(std::initializer_list<std::string_view> modifiers);
  size_t needOneOf(std::initializer_list<std::string_view> modifiers);
  ptx::Type takeType();
  std::optional<Rounding> takeRounding();
  void ignore(std::initializer_list<std::string_view> prefixes);
  void takeAll() { modifiers_.clear(); }
  bool allTaken() const { return modifiers_.empty(); }

  size_t operandCount() const { return instruction_.operands.size(); }
  const ptx::Operand& operand(size_t index) const;
  Slot source(const ptx::Operand& operand, ptx::Type type);
  Slot source(size_t index, ptx::Type type) { return source(operand(index), type); }
  /// As `source`, for an operand that the instruction may leave out: it is then the constant `fallback`.
  Slot sourceOr(size_t index, ptx::Type type, uint64_t fallback) {
    if (index < operandCount()) return source(index, type);
    return constant(fallback);
  }
  Slot destination(const ptx::Operand& operand);
  Slot destination() { return destination(operand(0)); }
  Slot constant(uint64_t value) { return context_.slots.constant(value); }
  std::optional<Location> findVariable(const std::string& name) const;
  /// Sets Op::array and Op::bounds, where the code shows which array the address points into.
  void findArray(const ptx::Operand& address, Op& op) const;

  /// Appends an op under the instruction's guard. The reference lasts until the next one.
  Op& emit(Handler run, Slot out, std::initializer_list<Slot> in);
  Op& emit(Flow flow, std::initializer_list<Slot> in = {});

  /// As emit, into a temporary.
  Slot compute(Handler run, std::initializer_list<Slot> in);
  /// A temporary that is moved must not be read again.
  void move(Slot out, Slot in);
  /// Sets `result` to a constant. If nothing else writes that register, this takes no op.
  void assignConstant(const ptx::Operand& result, uint64_t value);
  /// Appends `described`, under the instruction's guard and with a number of its own.
  void emitAccess(Handler run, const Op& described);
  /// Appends a branch that is guarded by this predicate, in place of the instruction's guard.
  void emitBranchIf(Slot predicate, bool negated);

  /// The commonest form: operand 0 is the result, and the others are sources of one type.
  void emitPlain(Handler run, ptx::Type type, size_t sources);

 private:
  Slot special(const std::string& name);

  const DecodeContext& context_;
  Frame& frame_;
  const ptx::Instruction& instruction_;
  int line_;
  std::vector<std::string_view> modifiers_;
  Slot guard_ = kNoSlot;
  Slot lastComputed_ = kNoSlot;
};

/// A vector operand's elements; any other operand is its own only element.
std::span<const ptx::Operand> elementsOf(const ptx::Operand& operand);

using Decode = std::function<void(Builder&)>;
using DecodeTable = std::map<std::string_view, Decode>;

// One file a family. The integer and float tables share opcodes, and the instruction's type chooses between them.
DecodeTable integerInstructions();
DecodeTable floatInstructions();
DecodeTable bitInstructions();
DecodeTable compareInstructions();
DecodeTable convertInstructions();
DecodeTable memoryInstructions();
DecodeTable atomicInstructions();
DecodeTable asyncInstructions();
DecodeTable matrixInstructions();
DecodeTable videoInstructions();
DecodeTable textureInstructions();
DecodeTable surfaceInstructions();
DecodeTable stackInstructions();
DecodeTable warpInstructions();
DecodeTable clusterInstructions();

/// Gives a function that calls `alloca` its room on the stack. It emits an op, which must be the function's first.
void prepareStack(const DecodeContext& context, Frame& frame);

/// False for a function that CUDA does not supply. The slots hold local addresses.
bool callLibrary(Builder& b, std::string_view name, Slot result, std::span<const Slot> arguments);

}  // namespace warpdial::trace
