// Instructions to add to a function and to take out of it. All are named by their present indices until `apply`.
#pragma once

#include "engine/ptx/debug_info.h"
#include "engine/ptx/module.h"

namespace warpdial::debug {

ptx::Operand registerOperand(std::string name);
ptx::Operand integerOperand(uint64_t bits);
ptx::Instruction moveInto(std::string name, ptx::Operand source);

class CodeEdits {
 public:
  explicit CodeEdits(ptx::Function& function) : function_(&function), edits_(function.instructions.size()) {}

  ptx::Function& function() const { return *function_; }

  /// A jump to the instruction at that index runs this one too. It takes that instruction's line, and so makes no step.
  void addBefore(size_t index, ptx::Instruction instruction);
  void addAfter(size_t index, ptx::Instruction instruction);
  void remove(size_t index) { edits_[index].isRemoved = true; }

  /// Moves the labels and the scopes with their instructions.
  void apply(ptx::FunctionScopes& scopes);

 private:
  struct Edit {
    std::vector<ptx::Instruction> before;
    std::vector<ptx::Instruction> after;
    bool isRemoved = false;
  };

  ptx::Instruction placedAt(size_t index, ptx::Instruction instruction) const;

  ptx::Function* function_;
  std::vector<Edit> edits_;
};

}  // namespace warpdial::debug
