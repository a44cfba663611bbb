#include "engine/estimate/landmarks.h"

#include <unordered_map>
#include "engine/compile/machine_code.h"
#include "engine/estimate/flop_counts.h"

namespace warpdial::estimate {
namespace {

/// How surely each machine instruction made from a PTX instruction is one run of it.
enum class Trust : uint8_t { Integer, Exact };

bool isOpcodeAmong(const ptx::Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::find(opcodes, instruction.opcode) != opcodes.end();
}

/// Not one that ptxas has merged with its neighbours, or split.
bool isAccessAsWritten(const ptx::Instruction& instruction, const MachineInstruction& made) {
  unsigned bytes = 0;
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto type = ptx::kTypeNames.find(modifier)) bytes = ptx::sizeOf(*type);
  }
  if (instruction.has("v2")) bytes *= 2;
  if (instruction.has("v4")) bytes *= 4;
  return !instruction.has("param") && bytes == made.bytes;
}

bool isExactCopy(const ptx::Instruction& instruction, const MachineInstruction& made) {
  using enum MachineKind;
  const bool isArithmetic = isOpcodeAmong(instruction, {"add", "sub", "mul", "fma", "mad"});
  switch (made.kind) {
    case LoadShared:
    case LoadGlobal:
      return instruction.opcode == "ldmatrix" || (instruction.opcode == "ld" && isAccessAsWritten(instruction, made));
    case StoreShared:
    case StoreGlobal:
      return instruction.opcode == "stmatrix" || (instruction.opcode == "st" && isAccessAsWritten(instruction, made));
    case LoadLocal:
      return instruction.opcode == "ld" && instruction.has("local") && isAccessAsWritten(instruction, made);
    case StoreLocal:
      return instruction.opcode == "st" && instruction.has("local") && isAccessAsWritten(instruction, made);
    case AtomicShared:
    case AtomicGlobal: return isOpcodeAmong(instruction, {"atom", "red"});
    case CopyAsync: return instruction.opcode == "cp";
    case Texture: return isOpcodeAmong(instruction, {"tex", "tld4"});
    case Barrier: return isOpcodeAmong(instruction, {"bar", "barrier"});
    case Shuffle: return isOpcodeAmong(instruction, {"shfl", "match", "redux"});
    case SingleSum:
    case SingleFma: return isArithmetic && instruction.has("f32");
    case DoubleSum:
    case DoubleFma: return (isArithmetic || instruction.opcode == "setp") && instruction.has("f64");
    case HalfSum:
    case HalfFma: return isArithmetic && (instruction.has("f16") || instruction.has("f16x2"));
    case Special: return isOpcodeAmong(instruction, {"ex2", "lg2", "sin", "cos", "rsqrt", "sqrt", "rcp", "tanh"});
    // A division of floats calls its routine only for rare values. The compiler has set small integers apart already.
    case Call: return isOpcodeAmong(instruction, {"div", "rem"}) && (instruction.has("s64") || instruction.has("u64"));
    case Tensor: return isOpcodeAmong(instruction, {"mma", "wmma"});
    default: return false;
  }
}

/// A loop's counter and its test are left once in an unrolled loop, so they say nothing of its turns.
bool isIntegerCopy(const ptx::Instruction& instruction, const MachineInstruction& made, bool endsLoop) {
  if (instruction.has("s64") || instruction.has("u64") || instruction.has("b64")) return false;
  if (made.kind == MachineKind::Special) return isOpcodeAmong(instruction, {"popc", "clz", "brev"});
  if (made.kind != MachineKind::Uniform && made.kind != MachineKind::Logic && made.kind != MachineKind::IntegerMultiply)
    return false;
  if (instruction.opcode == "setp") return !endsLoop;
  return isOpcodeAmong(instruction, {"xor", "mul", "mad", "min", "max", "shf", "shr", "prmt", "dp4a", "lop3", "selp"});
}

class LandmarkChooser {
 public:
  LandmarkChooser(std::span<const MachineInstruction> code, std::span<const uint32_t> stretchOf, int architecture,
                  bool marksSyncs)
      : code_(code), stretchOf_(stretchOf), architecture_(architecture), marksSyncs_(marksSyncs) {
    for (uint32_t index = 0; index < code.size(); ++index) made_[code[index].ptx].push_back(index);
    std::set<const ptx::Instruction*> products;
    knowsProducts_ = std::ranges::all_of(code, [&](const MachineInstruction& made) {
      return made.kind != MachineKind::WarpgroupProduct ||
             (made.ptx != nullptr && made.ptx->has("mma_async") && products.insert(made.ptx).second);
    });
  }

  void chooseIn(const ptx::Function& function) {
    std::set<size_t> starts;
    for (const auto& [label, index] : function.labels) starts.insert(index);
    const std::span<const ptx::Instruction> all = function.instructions;
    size_t first = 0;
    std::optional<size_t> lastMarked;
    for (size_t at = 0; at < all.size(); ++at) {
      const ptx::Instruction& last = all[at];
      const bool leaves = isOpcodeAmong(last, {"bra", "brx", "call", "ret", "exit"});
      if (!leaves && !starts.contains(at + 1) && at + 1 < all.size()) continue;
      const std::optional<size_t> head = headOfLoop(function, at);
      const auto stretch = all.subspan(first, at + 1 - first);
      if (hasSync(stretch)) lastMarked = at;
      auto chosen = chooseAmong(stretch, head.has_value());
      if (!chosen && head && lastMarked < head) chosen = branchAsLandmark(last);
      if (chosen) {
        landmarks.push_back(std::move(*chosen));
        lastMarked = at;
      }
      first = at + 1;
    }
  }

  std::vector<Landmark> landmarks;

 private:
  /// Where that instruction, or the plain branch after it, goes back to.
  static std::optional<size_t> headOfLoop(const ptx::Function& function, size_t at) {
    for (size_t index = at; index < std::min(at + 2, function.instructions.size()); ++index) {
      const ptx::Instruction& branch = function.instructions[index];
      if (branch.opcode != "bra" || branch.operands.empty() || (index > at && branch.guard)) break;
      const auto label = function.labels.find(branch.operands[0].name);
      if (label != function.labels.end() && label->second <= at) return label->second;
    }
    return std::nullopt;
  }

  std::vector<uint32_t> copiesOf(const ptx::Instruction& instruction, const auto& isCopy) const {
    std::vector<uint32_t> copies;
    if (const auto made = made_.find(&instruction); made != made_.end())
      std::ranges::copy_if(made->second, std::back_inserter(copies), [&](uint32_t at) { return isCopy(code_[at]); });
    return copies;
  }

  /// One that every warp that runs the stretch passes.
  bool hasSync(std::span<const ptx::Instruction> stretch) const {
    const auto isMadeSync = [](const MachineInstruction& made) { return isSync(made.kind); };
    return marksSyncs_ && std::ranges::any_of(stretch, [&](const ptx::Instruction& instruction) {
             return !instruction.guard && !copiesOf(instruction, isMadeSync).empty();
           });
  }

  /// A large product becomes several instructions, each of the largest shape that the tensor cores have.
  void keepOneOfEachProduct(const ptx::Instruction& instruction, std::vector<uint32_t>& copies) const {
    double largest = 2048;
    if (architecture_ < 80) largest = 1024;
    if (architecture_ < 75) largest = 256;
    size_t parts = 1;
    const FlopCounts counts = flopCountsOf(instruction, 1, kWarpSize);
    if (instruction.opcode == "wmma")
      parts = static_cast<size_t>(std::max(1.0, (counts.tensor > 0 ? 1 : 2) * counts.tensorWork / largest));
    if (instruction.has("f64")) parts = 1;
    size_t index = 0;
    std::erase_if(copies, [&](uint32_t /*copy*/) { return index++ % parts != 0; });
  }

  /// The instructions of a stretch should all have their copies in the same places. The commonest set of places wins.
  std::optional<Landmark> chooseAmong(std::span<const ptx::Instruction> stretch, bool endsLoop) const {
    struct Candidate {
      int votes = 0;
      Landmark landmark{};
    };
    for (const Trust trust : {Trust::Exact, Trust::Integer}) {
      if (trust == Trust::Integer && hasSync(stretch)) break;
      std::map<std::vector<uint32_t>, Candidate> byPlaces;
      for (const ptx::Instruction& instruction : stretch) {
        std::vector<uint32_t> copies = copiesOf(instruction, [&](const MachineInstruction& made) {
          if (marksSyncs_ && isSync(made.kind)) return false;
          if (made.kind == MachineKind::WarpgroupProduct) return knowsProducts_;
          if (trust == Trust::Exact) return isExactCopy(instruction, made);
          return isIntegerCopy(instruction, made, endsLoop);
        });
        if (!copies.empty() && code_[copies[0]].kind == MachineKind::Tensor) keepOneOfEachProduct(instruction, copies);
        if (copies.empty()) continue;
        std::vector<uint32_t> places = copies;
        for (uint32_t& place : places) place = stretchOf_[place];
        Candidate& candidate = byPlaces[places];
        if (candidate.votes++ == 0)
          candidate.landmark = {
              .instruction = &instruction, .copies = std::move(copies), .isSure = trust == Trust::Exact};
      }
      if (byPlaces.empty()) continue;
      const auto rank = [](const auto& entry) { return std::pair(entry.second.votes, entry.first.size()); };
      return std::ranges::max_element(byPlaces, {}, rank)->second.landmark;
    }
    return std::nullopt;
  }

  /// The last resort for a loop. It is right unless ptxas has unrolled that loop.
  std::optional<Landmark> branchAsLandmark(const ptx::Instruction& branch) const {
    std::vector<uint32_t> copies = copiesOf(branch, [&](const MachineInstruction& made) {
      return made.kind == MachineKind::Branch && made.target <= &made - code_.data();
    });
    if (copies.empty()) return std::nullopt;
    return Landmark{.instruction = &branch, .copies = std::move(copies)};
  }

  std::span<const MachineInstruction> code_;
  std::span<const uint32_t> stretchOf_;
  int architecture_;
  bool marksSyncs_;
  bool knowsProducts_ = false;  ///< Which wgmma of the PTX each of the machine code is.
  std::unordered_map<const ptx::Instruction*, std::vector<uint32_t>> made_;
};

}  // namespace

std::vector<Landmark> chooseLandmarks(const CompiledKernel& kernel, std::span<const MachineInstruction> code,
                                      std::span<const uint32_t> stretchOf, bool marksSyncs) {
  LandmarkChooser chooser(code, stretchOf, cubinArchitecture(kernel.cubin), marksSyncs);
  for (const ptx::Function& function : kernel.module.functions) chooser.chooseIn(function);
  return std::move(chooser.landmarks);
}

}  // namespace warpdial::estimate
