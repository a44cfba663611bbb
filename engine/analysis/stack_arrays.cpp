#include "engine/analysis/stack_arrays.h"

#include <unordered_map>

namespace warpdial {
namespace {

/// A smaller object whose address is passed on is taken to be a scalar or a vector, with its padding.
constexpr uint64_t kSmallestPassedArray = 32;
/// The table from which sinf and its like fill their scratch array, when they reduce a huge angle.
constexpr std::string_view kAngleTable = "__cudart_i2opi_f";

/// The lines that call curand_init, which is known by its tables. How it indexes its state is not for its user to mend.
std::set<int> linesThatSeedCurand(const ptx::Function& function) {
  const auto isTable = [](const ptx::Operand& operand) {
    return operand.name.find("precalc_xorwow") != std::string::npos ||
           operand.name.find("mrg32k3aM") != std::string::npos;
  };
  std::set<int> lines;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (std::ranges::any_of(instruction.operands, isTable)) lines.insert(instruction.line);
  }
  return lines;
}

/// What a register points into.
struct Target {
  enum class Place : uint8_t { Frame, Object, AngleTable };

  Place place = Place::Frame;
  uint64_t offset = 0;  ///< Where the object starts in the frame.
  bool isIndexed = false;
};

/// Compilers declare one local variable for a function, its frame. Each object's address is that plus a constant.
class FrameReader {
 public:
  FrameReader(const ptx::Function& function, const ptx::Variable& frame) : function_(function), starts_{frame.bytes} {
    targets_[frame.name] = {.place = Target::Place::Frame};
    targets_[kAngleTable] = {.place = Target::Place::AngleTable};
    // A register's definition may stand below its use. Each round but the last changes a register, twice at most.
    for (bool changed = true; changed;) {
      changed = false;
      for (const ptx::Instruction& instruction : function.instructions) changed |= follow(instruction);
    }
  }

  void collect(const ptx::Module& module, StackArrayUses& uses) const {
    const std::set<uint64_t> scratch = scratchObjects();
    const std::set<int> seeding = linesThatSeedCurand(function_);
    std::vector<const ptx::Instruction*> arguments;
    for (const ptx::Instruction& instruction : function_.instructions) {
      if (seeding.contains(instruction.line)) continue;
      if (instruction.opcode == "call") {
        if (callsUsersFunction(module, instruction))
          uses.passed.insert(uses.passed.end(), arguments.begin(), arguments.end());
        arguments.clear();
      } else if (passesArray(instruction)) {
        arguments.push_back(&instruction);
      } else if (const auto target = accessedBy(instruction)) {
        if (target->place != Target::Place::Object || !target->isIndexed || scratch.contains(target->offset)) continue;
        (instruction.opcode == "ld" ? uses.indexedLoads : uses.indexedStores).push_back(&instruction);
      }
    }
  }

 private:
  std::optional<Target> targetOf(const ptx::Operand& operand) const {
    const auto found = targets_.find(operand.name);
    if (found == targets_.end()) return std::nullopt;
    return found->second;
  }

  std::optional<Target> accessedBy(const ptx::Instruction& instruction) const {
    if (instruction.opcode != "ld" && instruction.opcode != "st") return std::nullopt;
    const auto address = std::ranges::find(instruction.operands, ptx::Operand::Kind::Address, &ptx::Operand::kind);
    if (address == instruction.operands.end()) return std::nullopt;
    return targetOf(address->parts[0]);
  }

  std::optional<Target> resultOf(const ptx::Instruction& instruction) const {
    constexpr std::array<std::string_view, 8> kOpcodes{"mov", "cvt", "cvta", "add", "sub", "or", "mad", "selp"};
    if (instruction.operands.size() < 2 || std::ranges::count(kOpcodes, instruction.opcode) == 0) return std::nullopt;
    const auto sources = std::span(instruction.operands).subspan(1);
    const auto pointer =
        std::ranges::find_if(sources, [&](const ptx::Operand& source) { return targets_.contains(source.name); });
    if (pointer == sources.end()) return std::nullopt;
    Target target = targets_.at(pointer->name);
    if (sources.size() == 1) return target;
    const bool addsConstant = sources.size() == 2 && sources[1].isLiteral();
    if (target.place == Target::Place::Frame) {
      target.place = Target::Place::Object;
      if (addsConstant) target.offset = sources[1].bits;
    }
    target.isIndexed |= !addsConstant;
    return target;
  }

  /// Whether anything new was learnt. A register with two definitions, as a loop's pointer has, counts as indexed.
  bool follow(const ptx::Instruction& instruction) {
    const auto target = resultOf(instruction);
    if (!target || instruction.operands[0].kind != ptx::Operand::Kind::Register) return false;
    if (target->place == Target::Place::Object) starts_.insert(target->offset);
    const std::string& name = instruction.operands[0].name;
    const bool isFirst = definitions_.try_emplace(name, &instruction).first->second == &instruction;
    const auto [known, added] = targets_.try_emplace(name, *target);
    if (known->second.isIndexed || (isFirst && !target->isIndexed)) return added;
    known->second.isIndexed = true;
    return true;
  }

  /// The first store after each load from the table of angles goes to the scratch array.
  std::set<uint64_t> scratchObjects() const {
    std::set<uint64_t> objects;
    bool afterTable = false;
    for (const ptx::Instruction& instruction : function_.instructions) {
      const auto target = accessedBy(instruction);
      if (!target) continue;
      if (afterTable && target->place == Target::Place::Object && instruction.opcode == "st") {
        objects.insert(target->offset);
        afterTable = false;
      }
      afterTable |= target->place == Target::Place::AngleTable;
    }
    return objects;
  }

  bool passesArray(const ptx::Instruction& instruction) const {
    if (instruction.opcode != "st" || !instruction.has("param") || instruction.operands.size() != 2) return false;
    const auto target = targetOf(instruction.operands[1]);
    if (!target || target->place != Target::Place::Object) return false;
    const auto next = starts_.upper_bound(target->offset);
    return next != starts_.end() && *next - target->offset >= kSmallestPassedArray;
  }

  /// printf and assert have no body in the module.
  static bool callsUsersFunction(const ptx::Module& module, const ptx::Instruction& call) {
    return std::ranges::any_of(call.operands, [&](const ptx::Operand& operand) {
      return module.findFunction(operand.name) != nullptr && !operand.name.starts_with("__");
    });
  }

  const ptx::Function& function_;
  std::unordered_map<std::string_view, Target> targets_;
  std::unordered_map<std::string_view, const ptx::Instruction*> definitions_;  ///< The first that was found of each.
  std::set<uint64_t> starts_;  ///< Of the objects, and the end of the frame.
};

}  // namespace

StackArrayUses findStackArrayUses(const CompiledKernel& kernel) {
  StackArrayUses uses;
  for (const ptx::Function& function : kernel.module.functions) {
    if (function.name.starts_with("__internal")) continue;
    for (const ptx::Variable& variable : function.variables) {
      // ptxas moves a whole frame into registers or none of it, so one that is larger than the stack has been moved.
      if (variable.space == ptx::StateSpace::Local && variable.bytes <= kernel.resources.stackBytes)
        FrameReader(function, variable).collect(kernel.module, uses);
    }
  }
  return uses;
}

}  // namespace warpdial
