#include "engine/analysis/spare_threads.h"

#include <bit>
#include <ranges>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace warpdial {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Some of the bits of a thread's index.
using IndexBits = uint16_t;
constexpr IndexBits kAllIndexBits = 1023;
constexpr IndexBits kWarpIndexBits = kAllIndexBits & ~(kWarpSize - 1);

template <typename Visit>
void forEachRegister(const Operand& operand, const Visit& visit) {
  if (operand.kind == Operand::Kind::Register) visit(operand.name);
  for (const Operand& part : operand.parts) forEachRegister(part, visit);
}

bool isOneOf(const Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, instruction.opcode) > 0;
}

bool writesMemory(const Instruction& instruction) { return isOneOf(instruction, {"st", "atom", "red", "cp"}); }

/// Whether its first operand is a result.
bool hasResult(const Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands[0].kind != Operand::Kind::Address &&
         !isOneOf(instruction, {"bra", "brx", "call", "bar", "barrier", "nanosleep"});
}

/// Finds the threads for which a guard is false, as `(tid & 64) == 0` is for all that have that bit.
class Guards {
 public:
  explicit Guards(const ptx::Function& entry) {
    for (const Instruction& instruction : entry.instructions) {
      if (!hasResult(instruction)) continue;
      forEachRegister(instruction.operands[0], [&](const std::string& name) {
        const auto [writer, isFirst] = writers_.emplace(name, &instruction);
        if (!isFirst || instruction.guard) writer->second = nullptr;
      });
    }
  }

  IndexBits falseFor(const Operand& predicate, int depth = 0) const {
    const Instruction* writer = writerOf(predicate, depth);
    if (writer == nullptr || predicate.negated || writer->operands.size() != 3) return 0;
    const Operand& left = writer->operands[1];
    const Operand& right = writer->operands[2];
    if (writer->opcode == "and") return falseFor(left, depth + 1) | falseFor(right, depth + 1);
    if (writer->opcode != "setp" || right.kind != Operand::Kind::Integer ||
        writer->operands[0].kind != Operand::Kind::Register)
      return 0;
    if (writer->has("eq") && right.bits == 0) return setting(left, ~uint64_t{0}, depth + 1);
    if (writer->has("lt") && writer->has("u32") && std::has_single_bit(right.bits))
      return setting(left, ~(right.bits - 1), depth + 1);
    return 0;
  }

 private:
  const Instruction* writerOf(const Operand& value, int depth) const {
    constexpr int kDeepest = 12;
    const auto found = writers_.find(value.name);
    if (value.kind != Operand::Kind::Register || found == writers_.end() || depth > kDeepest) return nullptr;
    return found->second;
  }

  /// The bits of the index that each set one of the `bits` of the value.
  IndexBits setting(const Operand& value, uint64_t bits, int depth) const {
    if (value.name == "%tid.x") return bits & kAllIndexBits;
    const Instruction* writer = writerOf(value, depth);
    if (writer == nullptr || writer->operands[0].kind != Operand::Kind::Register) return 0;
    const auto from = [&](size_t operand, uint64_t wanted) {
      return setting(writer->operands[operand], wanted, depth + 1);
    };
    if (writer->opcode == "mov" && writer->operands.size() == 2) return from(1, bits);
    if (writer->operands.size() < 3) return 0;
    if (writer->opcode == "or") return from(1, bits) | from(2, bits);
    // Whichever lane it comes from, that lane is of the same warp.
    if (writer->opcode == "shfl") return from(1, bits) & kWarpIndexBits;
    const auto isNumber = [](const Operand& operand) { return operand.kind == Operand::Kind::Integer; };
    if (!std::ranges::all_of(std::span(writer->operands).subspan(2), isNumber)) return 0;
    const uint64_t number = writer->operands[2].bits;
    const uint64_t last = writer->operands.back().bits;
    if (writer->opcode == "and") return from(1, bits & number);
    if (number >= 32 || last >= 32) return 0;
    if (writer->opcode == "shr") return from(1, bits << number);
    if (writer->opcode == "bfe") return from(1, (bits & ((uint64_t{1} << last) - 1)) << number);
    return 0;
  }

  /// Null for a register that has several.
  std::unordered_map<std::string_view, const Instruction*> writers_;
};

/// Finds the branches whose two ways only compute until they meet again, as those inside `tanh` or `log` do.
class Forks {
 public:
  using Path = std::vector<const Instruction*>;

  explicit Forks(const ptx::Function& entry) : entry_(&entry) {
    // An inner branch must be known before the outer one. It mostly comes later in the text, and not always.
    for (int pass = 0; pass < 2; ++pass) {
      for (size_t index = entry.instructions.size(); index-- > 0;) study(index);
    }
  }

  /// The instructions of both ways. Null for any other branch.
  const Path* waysOf(const Instruction& branch) const {
    const auto found = forks_.find(&branch);
    return found == forks_.end() ? nullptr : &found->second.ways;
  }

 private:
  struct Fork {
    Path ways;
    size_t meeting = 0;
  };

  size_t targetOf(const Instruction& branch) const {
    const auto label = entry_->labels.find(branch.operands.at(0).name);
    return label == entry_->labels.end() ? entry_->instructions.size() : label->second;
  }

  /// The instructions that run from there on, up to and with the first that does more than compute.
  Path pathFrom(size_t index) const {
    constexpr size_t kLongestPath = 400;
    Path path;
    while (index < entry_->instructions.size() && path.size() < kLongestPath) {
      const Instruction& instruction = entry_->instructions[index++];
      path.push_back(&instruction);
      if (const auto inner = forks_.find(&instruction); inner != forks_.end()) {
        path.insert(path.end(), inner->second.ways.begin(), inner->second.ways.end());
        index = inner->second.meeting;
      } else if (instruction.opcode == "bra" && !instruction.guard) {
        index = targetOf(instruction);
      } else if (writesMemory(instruction) || !hasResult(instruction)) {
        break;
      }
    }
    return path;
  }

  void study(size_t index) {
    const Instruction& branch = entry_->instructions[index];
    if (branch.opcode != "bra" || !branch.guard || forks_.contains(&branch)) return;
    const Path taken = pathFrom(targetOf(branch));
    const Path passed = pathFrom(index + 1);
    const auto meeting = std::ranges::find_first_of(taken, passed);
    if (meeting == taken.end()) return;
    Fork& fork = forks_[&branch];
    fork.meeting = *meeting - entry_->instructions.data();
    fork.ways.assign(taken.begin(), meeting);
    fork.ways.insert(fork.ways.end(), passed.begin(), std::ranges::find(passed, *meeting));
  }

  const ptx::Function* entry_;
  std::unordered_map<const Instruction*, Fork> forks_;
};

/// The moves that copy a number which was just set. The compiler starts several of a loop's variables from one such
/// register, and what that register holds later does not reach the others.
std::unordered_set<const Instruction*> copiesOfNumbers(const ptx::Function& entry) {
  std::unordered_set<size_t> labelled;
  for (const auto& [name, index] : entry.labels) labelled.insert(index);
  std::unordered_set<const Instruction*> copies;
  std::unordered_set<std::string_view> numbers;
  size_t index = 0;
  for (const Instruction& instruction : entry.instructions) {
    if (labelled.contains(index++)) numbers.clear();
    if (!hasResult(instruction)) continue;
    const bool moves = instruction.opcode == "mov" && !instruction.guard && instruction.operands.size() == 2 &&
                       instruction.operands[0].kind == Operand::Kind::Register;
    const bool setsNumber =
        moves && (instruction.operands[1].isLiteral() || numbers.contains(instruction.operands[1].name));
    forEachRegister(instruction.operands[0], [&](const std::string& name) { numbers.erase(name); });
    if (!setsNumber) continue;
    numbers.insert(instruction.operands[0].name);
    copies.insert(&instruction);
  }
  return copies;
}

/// Follows each register forward, to the threads for which it reaches nothing outside their registers.
class DroppedValues {
 public:
  explicit DroppedValues(const ptx::Function& entry) : forks_(entry), guards_(entry) {
    const auto copies = copiesOfNumbers(entry);
    for (bool changed = true; changed;) {
      changed = false;
      for (const Instruction& instruction : std::views::reverse(entry.instructions)) {
        if (!copies.contains(&instruction)) changed |= narrowInputs(instruction);
      }
    }
  }

  IndexBits ofResult(const Instruction& instruction) const {
    IndexBits bits = kAllIndexBits;
    forEachRegister(instruction.operands[0], [&](const std::string& name) {
      if (const auto found = dropped_.find(name); found != dropped_.end()) bits &= found->second;
    });
    return bits;
  }

 private:
  /// Where both ways only compute until they meet, the branch matters as much as their results do.
  IndexBits ofBranch(const Instruction& branch) const {
    const auto* ways = forks_.waysOf(branch);
    if (ways == nullptr) return 0;
    IndexBits bits = kAllIndexBits;
    for (const Instruction* step : *ways) {
      if (hasResult(*step)) bits &= ofInputs(*step);
    }
    return bits;
  }

  IndexBits ofInputs(const Instruction& instruction) const {
    if (instruction.opcode == "bra" && instruction.guard) return ofBranch(instruction);
    if (writesMemory(instruction) && instruction.guard) return guards_.falseFor(*instruction.guard);
    if (writesMemory(instruction) || !hasResult(instruction)) return 0;
    // These hand a value to other lanes of the warp.
    if (isOneOf(instruction, {"shfl", "vote", "match", "redux", "mma", "wmma", "movmatrix", "ldmatrix"}))
      return ofResult(instruction) & kWarpIndexBits;
    return ofResult(instruction);
  }

  bool narrowInputs(const Instruction& instruction) {
    const IndexBits bits = ofInputs(instruction);
    bool changed = false;
    const auto narrow = [&](const std::string& name) {
      IndexBits& known = dropped_.try_emplace(name, kAllIndexBits).first->second;
      changed |= (known & ~bits) != 0;
      known &= bits;
    };
    if (instruction.guard) forEachRegister(*instruction.guard, narrow);
    for (const Operand& input : std::span(instruction.operands).subspan(hasResult(instruction) ? 1 : 0))
      forEachRegister(input, narrow);
    return changed;
  }

  Forks forks_;
  Guards guards_;
  std::unordered_map<std::string_view, IndexBits> dropped_;
};

}  // namespace

std::vector<uint16_t> findSpareThreads(const ptx::Function& entry, const trace::Code& code) {
  const DroppedValues dropped(entry);
  std::unordered_map<const Instruction*, IndexBits> loads;
  for (const Instruction& instruction : entry.instructions) {
    if (instruction.opcode == "ld" && hasResult(instruction)) loads[&instruction] = dropped.ofResult(instruction);
  }
  std::vector<uint16_t> spare(code.accesses.size());
  const Instruction* instruction = nullptr;
  for (const trace::Op& op : code.ops) {
    if (op.starts != nullptr) instruction = op.starts;
    if (op.role == trace::Role::Loads && loads.contains(instruction)) spare[op.target] = loads[instruction];
  }
  return spare;
}

}  // namespace warpdial
