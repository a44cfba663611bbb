#include "engine/debug/stack_promotion.h"

#include <fmt/core.h>

#include <span>
#include <unordered_map>

namespace warpdial::debug {
namespace {

using ptx::Instruction;
using ptx::Operand;

struct Bytes {
  uint64_t offset = 0;
  uint64_t count = 0;

  bool overlaps(const Bytes& other) const {
    return offset < other.offset + other.count && other.offset < offset + count;
  }
  auto operator<=>(const Bytes&) const = default;
};

template <typename SomeOperand, typename Visit>
void forEachRegister(SomeOperand& operand, const Visit& visit) {
  if (operand.kind == Operand::Kind::Register) visit(operand);
  for (auto& part : operand.parts) forEachRegister(part, visit);
}

/// By the names that NVIDIA's compilers give them; 0 for any other.
unsigned registerBytes(std::string_view name) {
  name = name.substr(0, name.find_first_of("0123456789"));
  if (name == "%rd" || name == "%fd") return 8;
  if (name == "%r" || name == "%f") return 4;
  return name == "%rs" ? 2 : 0;
}

/// A load or a store at a fixed place on the stack.
struct StackAccess {
  Bytes bytes{};
  bool isPlain = false;  ///< A move between registers can do the same.
};

std::optional<StackAccess> stackAccessOf(const Instruction& instruction) {
  const bool isLoad = instruction.opcode == "ld";
  if ((!isLoad && instruction.opcode != "st") || instruction.operands.size() != 2 || instruction.modifiers.empty())
    return std::nullopt;
  const Operand& address = instruction.operands[isLoad ? 1 : 0];
  const Operand& data = instruction.operands[isLoad ? 0 : 1];
  const auto type = ptx::kTypeNames.find(instruction.modifiers.back());
  if (!type || address.parts.size() != 1 || address.parts[0].name != kStackRegister || data.name == kStackRegister)
    return std::nullopt;
  return StackAccess{
      .bytes = {.offset = address.bits, .count = ptx::sizeOf(*type) * std::max<size_t>(data.parts.size(), 1)},
      .isPlain = instruction.modifiers.size() == 1 && !instruction.guard &&
                 (data.isLiteral() || registerBytes(data.name) >= ptx::sizeOf(*type))};
}

bool setsUpStack(const Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands[0].name.starts_with(kStackRegister);
}

bool mentionsStack(const Instruction& instruction) {
  bool mentions = false;
  for (const Operand& operand : instruction.operands)
    forEachRegister(operand, [&](const Operand& one) { mentions = mentions || one.name.starts_with(kStackRegister); });
  return mentions;
}

/// What a pointer to that place may reach: its variable, or for a temporary all up to the next variable.
Bytes reachFrom(uint64_t offset, const std::set<Bytes>& variables) {
  for (const Bytes& variable : variables) {
    if (variable.overlaps({.offset = offset, .count = 1})) return variable;
    if (variable.offset > offset) return {.offset = offset, .count = variable.offset - offset};
  }
  return {.offset = offset, .count = UINT32_MAX};
}

/// Those that are only ever loaded and stored whole, and are no part of a larger variable.
std::set<Bytes> findScalars(const ptx::Function& function, const ptx::FunctionScopes& scopes) {
  std::set<Bytes> variables;
  std::set<Bytes> staying;
  for (const ptx::Scope& scope : scopes.scopes) {
    for (const ptx::SourceVariable& variable : scope.variables) {
      if (!variable.isOnStack) continue;
      const Bytes bytes{.offset = variable.storage.offset, .count = variable.type->bytes};
      variables.insert(bytes);
      if (!variable.type->isScalar()) staying.insert(bytes);
    }
  }
  std::set<Bytes> scalars;
  for (const Instruction& instruction : function.instructions) {
    if (setsUpStack(instruction) || !mentionsStack(instruction)) continue;
    if (const auto access = stackAccessOf(instruction)) {
      (access->isPlain ? scalars : staying).insert(access->bytes);
    } else if (instruction.opcode == "add" && instruction.operands.size() == 3 && instruction.operands[2].isLiteral()) {
      staying.insert(reachFrom(instruction.operands[2].bits, variables));
    } else {
      return {};
    }
  }
  variables.insert(scalars.begin(), scalars.end());
  std::erase_if(scalars, [&](const Bytes& own) {
    return std::ranges::any_of(staying, [&](const Bytes& other) { return own.overlaps(other); }) ||
           std::ranges::any_of(variables, [&](const Bytes& other) { return own != other && own.overlaps(other); });
  });
  return scalars;
}

void turnIntoMove(Instruction& access, const Bytes& scalar, const std::string& name) {
  const bool isLoad = access.opcode == "ld";
  access.operands[isLoad ? 1 : 0] = registerOperand(name);
  access.opcode = "mov";
  const unsigned width = registerBytes(access.operands[0].name);
  if (isLoad && width > scalar.count) {
    const char sign = access.modifiers[0].starts_with('s') ? 's' : 'u';
    access.opcode = "cvt";
    access.modifiers = {fmt::format("{}{}", sign, 8 * width), fmt::format("{}{}", sign, 8 * scalar.count)};
  } else if (scalar.count == 1) {
    access.modifiers = {"b16"};
  }
}

/// The build loads a variable afresh for each use. Where it cannot have changed in between, the use reads it directly.
void bypassCopies(CodeEdits& edits, const std::vector<size_t>& copies) {
  struct Mentions {
    std::vector<size_t> instructions;
    int writes = 0;
  };
  std::vector<Instruction>& code = edits.function().instructions;
  std::unordered_map<std::string, Mentions> registers;
  std::vector<bool> isJumpedTo(code.size() + 1);
  for (const auto& [name, index] : edits.function().labels)
    isJumpedTo[index] = isJumpedTo[index] || name.find("tmp") == std::string::npos;
  for (size_t i = 0; i < code.size(); ++i) {
    isJumpedTo[i + 1] = isJumpedTo[i + 1] || code[i].opcode == "bra";
    for (const Operand& operand : code[i].operands) {
      const bool isWritten = &operand == code[i].operands.data() && operand.kind != Operand::Kind::Address;
      forEachRegister(operand, [&](const Operand& one) {
        registers[one.name].instructions.push_back(i);
        registers[one.name].writes += static_cast<int>(isWritten);
      });
    }
  }
  for (const size_t copy : copies) {
    const std::string name = code[copy].operands[0].name;
    const std::string variable = code[copy].operands[1].name;
    const Mentions& mentions = registers[name];
    bool isSafe = mentions.writes == 1 && mentions.instructions.front() == copy && mentions.instructions.size() > 1;
    for (size_t i = copy + 1; isSafe && i <= mentions.instructions.back(); ++i) {
      // A line keeps its instructions, so that it stays a step.
      isSafe = !isJumpedTo[i] && code[i].line == code[copy].line &&
               (code[i].operands.empty() || code[i].operands[0].name != variable);
    }
    if (!isSafe) continue;
    edits.remove(copy);
    for (const size_t use : std::span(mentions.instructions).subspan(1)) {
      for (Operand& operand : code[use].operands) {
        forEachRegister(operand, [&](Operand& one) {
          if (one.name == name) one.name = variable;
        });
      }
    }
  }
}

}  // namespace

void promoteStackScalars(CodeEdits& edits, ptx::FunctionScopes& scopes) {
  const std::set<Bytes> scalars = findScalars(edits.function(), scopes);
  if (scalars.empty()) return;
  std::map<Bytes, std::string> names;
  for (const Bytes& scalar : scalars) names[scalar] = fmt::format("%temporary{}", scalar.offset);
  for (ptx::Scope& scope : scopes.scopes) {
    for (ptx::SourceVariable& variable : scope.variables) {
      const Bytes bytes{.offset = variable.storage.offset, .count = variable.type->bytes};
      if (!variable.isOnStack || !scalars.contains(bytes)) continue;
      if (scope.isInKernelsFile) names[bytes] = fmt::format("%var{}", bytes.offset);
      variable.isOnStack = false;
      variable.storage = {.kind = ptx::Storage::Kind::Register, .name = names[bytes]};
    }
  }
  std::vector<Instruction>& code = edits.function().instructions;
  std::vector<size_t> copies;
  for (size_t i = 0; i < code.size(); ++i) {
    const auto access = stackAccessOf(code[i]);
    if (!access || !scalars.contains(access->bytes)) continue;
    const bool isLoad = code[i].opcode == "ld";
    turnIntoMove(code[i], access->bytes, names[access->bytes]);
    if (isLoad && code[i].opcode == "mov") copies.push_back(i);
  }
  bypassCopies(edits, copies);
}

}  // namespace warpdial::debug
