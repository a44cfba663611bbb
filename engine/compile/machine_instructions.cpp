#include "engine/compile/machine_instructions.h"

#include <cstring>
#include <unordered_map>

#include "engine/compile/machine_code.h"

// The opcodes and fields here were read off nvdisasm's listings for sm_75 to sm_120.

namespace warpdial {
namespace {

struct Encoding {
  std::array<uint64_t, 2> words{};

  /// A field that lies within one of the two words.
  uint64_t bits(unsigned first, unsigned count) const {
    return words[first / 64] >> first % 64 & ((uint64_t{1} << count) - 1);
  }
  unsigned opcode() const { return bits(0, 9); }
};

constexpr unsigned kLoadMatrix = 0x03B;
constexpr unsigned kIndirectBranch = 0x149;
constexpr unsigned kUniformIndirectBranch = 0x158;
constexpr unsigned kNoOperation = 0x118;
constexpr unsigned kPhaseOperation = 0x1A7;
constexpr unsigned kStoreSurface = 0x19D;
constexpr unsigned kIntegerProduct = 0x1F1;
constexpr unsigned kBitProduct = 0x1F2;
constexpr unsigned kAlways = 7;  // The predicate PT.

MachineKind kindOfOpcode(unsigned opcode, int architecture) {
  using enum MachineKind;
  switch (opcode) {
    case 0x020:
    case 0x021: return SingleSum;
    case 0x023: return SingleFma;
    case 0x024:
    case 0x026: return IntegerMultiply;
    case 0x025:
    case 0x027: return WideMultiply;
    case 0x028:
    case 0x029:
    case 0x02A: return DoubleSum;
    case 0x02B: return DoubleFma;
    case 0x030:
    case 0x032: return HalfSum;
    case 0x031: return HalfFma;
    case 0x035: return architecture < 100 ? HalfFma : Logic;
    case 0x036: return architecture < 80 ? Tensor : IntegerMultiply;
    case 0x037:
    case 0x03C:
    case 0x03D:
    case 0x03F:
    case 0x07A: return Tensor;
    case kLoadMatrix:
    case 0x184: return LoadShared;
    case 0x044:
    case 0x188:
    case 0x1BD:
    case 0x1BE: return StoreShared;
    case 0x18C:
    case 0x18D: return AtomicShared;
    case 0x03A:
    case 0x189:
    case 0x1A1:
    case 0x1C4: return Shuffle;
    case 0x119:
    case 0x11C:
    case 0x1C3: return ReadSpecialRegister;
    case 0x11A: return WaitForCopies;
    case 0x11D: return Barrier;
    case 0x143:
    case 0x144: return Call;
    case 0x147:
    case kIndirectBranch:
    case kUniformIndirectBranch: return Branch;
    case 0x14D: return Exit;
    case 0x150: return Return;
    case 0x180:
    case 0x181: return LoadGlobal;
    case 0x182:
    case 0x1AC: return LoadConstant;
    case 0x183: return LoadLocal;
    case 0x185:
    case 0x186:
    case kStoreSurface: return StoreGlobal;
    case 0x187: return StoreLocal;
    case 0x18A:
    case 0x18B:
    case 0x18E:
    case 0x1A2:
    case 0x1A3:
    case 0x1A6:
    case 0x1A8:
    case 0x1A9: return AtomicGlobal;
    case 0x192: return Fence;
    case 0x1AE: return CopyAsync;
    case 0x1AF: return CommitCopies;
    case 0x199: return Texture;
    case 0x1A7:
    case 0x1B0:
    case 0x1B1:
    case 0x1B2: return Mbarrier;
    case 0x1B4:
    case 0x1B5:
    case 0x1B6:
    case 0x1BA:
    case 0x1BB: return BulkCopy;
    case 0x1B7: return CommitBulkCopies;
    case 0x1C5: return WaitForProducts;
    case 0x1C7: return ArriveAtCluster;
    case 0x1F0:
    case kIntegerProduct:
    case kBitProduct:
    case 0x1F3: return WarpgroupProduct;
    default: break;
  }
  if (opcode < 0x080) return Logic;
  if (opcode < 0x100) return Uniform;
  if (opcode < 0x110) return Special;
  if (opcode < 0x114) return DoubleConversion;
  if (opcode >= 0x160 && opcode < 0x180) return Texture;
  return Converge;
}

/// One opcode may both arrive and wait.
MachineKind kindOfInstruction(const Encoding& encoding, int architecture) {
  using enum MachineKind;
  const MachineKind kind = kindOfOpcode(encoding.opcode(), architecture);
  const uint64_t form = encoding.bits(9, 3);
  if (kind == Barrier && encoding.bits(77, 2) == 1) return ArriveAtBarrier;
  if (encoding.opcode() == kPhaseOperation && form == 2) return WaitAtMbarrier;
  if (kind == ArriveAtCluster && form == 6) return WaitForCluster;
  if (kind == WaitForProducts && encoding.bits(80, 1) == 0) return Converge;  // WARPGROUP.ARRIVE
  return kind;
}

uint8_t bytesOfAccess(const Encoding& encoding, MachineKind kind, int architecture) {
  using enum MachineKind;
  constexpr std::array<uint8_t, 8> kBytes{1, 1, 2, 2, 4, 8, 16, 16};
  constexpr std::array kPlain{LoadShared, StoreShared, LoadGlobal, StoreGlobal, LoadLocal, StoreLocal, CopyAsync};
  if (std::ranges::count(kPlain, kind) == 0 || encoding.opcode() == kStoreSurface) return 0;
  if (encoding.opcode() < 0x080) return 4 << encoding.bits(72, 2);
  if (kind == CopyAsync && architecture >= 100) return kBytes[encoding.bits(74, 3)];
  return kBytes[encoding.bits(73, 3)];
}

/// In instructions, from the one after the branch.
int64_t distanceOfBranch(const Encoding& encoding, int architecture) {
  int64_t words = static_cast<int32_t>(encoding.bits(32, 32)) >> 2;
  if (architecture >= 90) words = words * 256 + static_cast<int64_t>(encoding.bits(16, 8));
  return words * 4 / kMachineInstructionBytes;
}

void decodeProduct(const Encoding& encoding, MachineInstruction& product) {
  product.endsGroup = encoding.bits(84, 3) != kNoScoreboard;
  const unsigned opcode = encoding.opcode();
  const uint64_t index = opcode == kIntegerProduct ? encoding.bits(53, 6) / 3 : encoding.bits(53, 5);
  // Past 32, the N of integers and of bits goes in steps of 16.
  const bool hasWideSteps = (opcode == kIntegerProduct || opcode == kBitProduct) && index > 3;
  product.columns = static_cast<uint16_t>(hasWideSteps ? 16 * (index - 1) : 8 * (index + 1));
  const bool isSparse = encoding.bits(73, 1) != 0;
  const bool hasAInRegisters = encoding.bits(9, 3) == 6;
  product.sharedRows = static_cast<uint16_t>(product.columns * (isSparse ? 2 : 1) + (hasAInRegisters ? 0 : 64));
}

MachineInstruction decodeInstruction(const Encoding& encoding, int64_t index, int architecture) {
  MachineInstruction instruction{.kind = kindOfInstruction(encoding, architecture),
                                 .isConditional = encoding.bits(12, 4) != kAlways,
                                 .stallCycles = static_cast<uint8_t>(encoding.bits(105, 4)),
                                 .resultScoreboard = static_cast<uint8_t>(encoding.bits(110, 3)),
                                 .operandScoreboard = static_cast<uint8_t>(encoding.bits(113, 3)),
                                 .waitsFor = static_cast<uint8_t>(encoding.bits(116, 6))};
  instruction.bytes = bytesOfAccess(encoding, instruction.kind, architecture);
  if (instruction.kind == MachineKind::WarpgroupProduct) decodeProduct(encoding, instruction);
  if (instruction.kind == MachineKind::WaitForProducts) instruction.target = encoding.bits(72, 3);
  if (instruction.kind == MachineKind::WaitForCopies) {
    instruction.target = encoding.bits(38, 6);
    instruction.countedScoreboard = encoding.bits(44, 3);
  }
  if (instruction.kind != MachineKind::Branch && instruction.kind != MachineKind::Call) return instruction;
  instruction.target = static_cast<uint32_t>(index + 1 + distanceOfBranch(encoding, architecture));
  if (encoding.opcode() == kIndirectBranch || encoding.opcode() == kUniformIndirectBranch)
    instruction.target = kUnknownTarget;
  // A branch may have a second predicate, or a condition such as that of BRA.DIV.
  if (encoding.bits(87, 4) != kAlways || encoding.bits(32, 2) != 0) instruction.isConditional = true;
  return instruction;
}

/// Where a line of PTX has several instructions, as inline assembly does, the first that is not a move stands for it.
std::unordered_map<int, const ptx::Instruction*> instructionsByPtxLine(const ptx::Module& module) {
  std::unordered_map<int, const ptx::Instruction*> byLine;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      const ptx::Instruction*& known = byLine[instruction.ptxLine];
      if (known == nullptr || known->opcode == "mov") known = &instruction;
    }
  }
  return byLine;
}

void addLines(std::vector<MachineInstruction>& code, const CompiledKernel& kernel) {
  const auto ptxLines = ptxLinesOfCode(kernel.entryName, kernel.cubin);
  const auto byLine = instructionsByPtxLine(kernel.module);
  std::set<size_t> isCalled;
  for (const MachineInstruction& call : code) {
    if (call.kind == MachineKind::Call) isCalled.insert(call.target);
  }
  int line = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    if (isCalled.contains(index)) line = 0;  // A function's first instructions take the line of those after them.
    if (const auto after = ptxLines.upper_bound(index * kMachineInstructionBytes); after != ptxLines.begin()) {
      if (const auto found = byLine.find(std::prev(after)->second); found != byLine.end())
        code[index].ptx = found->second;
    }
    if (code[index].ptx != nullptr && code[index].ptx->line != 0) line = code[index].ptx->line;
    code[index].line = line;
  }
  // The routines that ptxas adds, such as that of a division, have no lines. They take that of their first call.
  for (const MachineInstruction& call : code) {
    if (call.kind != MachineKind::Call || call.target >= code.size() || ptxLines.empty()) continue;
    if (call.target * uint64_t{kMachineInstructionBytes} <= ptxLines.rbegin()->first) continue;
    for (size_t index = call.target; index < code.size() && code[index].ptx != nullptr; ++index) {
      if (index > call.target && isCalled.contains(index)) break;
      code[index].ptx = nullptr;
      code[index].line = call.line;
    }
  }
  for (size_t index = code.size(); index-- > 1;) {
    if (code[index - 1].line == 0) code[index - 1].line = code[index].line;
  }
}

void takeSource(MachineInstruction& made, const ptx::Instruction* from) {
  made.ptx = from;
  if (from->line != 0) made.line = from->line;
}

/// The indices of the wgmma. ptxas may lay out straight stretches in any order, so each goes by its median line of PTX.
std::vector<size_t> productsInOrderOfPtx(const std::vector<MachineInstruction>& code) {
  std::vector<std::pair<int, size_t>> placed;
  std::vector<size_t> ofStretch;
  std::vector<int> lines;
  for (size_t index = 0; index < code.size(); ++index) {
    if (code[index].kind == MachineKind::WarpgroupProduct) ofStretch.push_back(index);
    if (code[index].ptx != nullptr) lines.push_back(code[index].ptx->ptxLine);
    if (code[index].kind < MachineKind::Branch) continue;
    std::ranges::sort(lines);
    for (const size_t product : ofStretch) placed.emplace_back(lines.empty() ? 0 : lines[lines.size() / 2], product);
    ofStretch.clear();
    lines.clear();
  }
  std::ranges::sort(placed);
  std::vector<size_t> products(placed.size());
  std::ranges::transform(placed, products.begin(), &std::pair<int, size_t>::second);
  return products;
}

/// ptxas gives a wgmma the line of whatever came before it. Where it has made one of each, their order tells.
void mendLinesOfProducts(std::vector<MachineInstruction>& code, const ptx::Module& module) {
  const auto isProduct = [](const MachineInstruction& made) { return made.kind == MachineKind::WarpgroupProduct; };
  const auto first =
      std::ranges::find_if(code, [&](const auto& made) { return isProduct(made) && made.ptx != nullptr; });
  if (first == code.end()) return;
  std::vector<const ptx::Instruction*> written;
  for (const ptx::Function& function : module.functions) {
    if (std::ranges::none_of(function.instructions, [&](const auto& one) { return &one == first->ptx; })) continue;
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.has("mma_async")) written.push_back(&instruction);
    }
  }
  const std::vector<size_t> products = productsInOrderOfPtx(code);
  if (products.size() != written.size()) return;
  for (size_t index = 0; index < products.size(); ++index) takeSource(code[products[index]], written[index]);
}

/// It does the same to the first try of a wait, which it sets apart from the loop of the others.
void mendLinesOfWaits(std::vector<MachineInstruction>& code) {
  const auto isWait = [](const MachineInstruction& made) { return made.kind == MachineKind::WaitAtMbarrier; };
  const auto leaves = [](const MachineInstruction& made) { return made.kind >= MachineKind::Branch; };
  for (auto wait = code.begin(); wait != code.end(); ++wait) {
    if (!isWait(*wait)) continue;
    const auto branch = std::find_if(wait, code.end(), leaves);
    if (branch == code.end() || branch->kind != MachineKind::Branch || branch->target >= code.size()) continue;
    const auto loop = code.begin() + branch->target;
    const auto back = std::find_if(loop, code.end(), leaves);
    const auto again = std::find_if(loop, back, isWait);
    if (again == back || again->ptx == nullptr || back == code.end() || back->target != branch->target) continue;
    if (again == wait || (wait->ptx != nullptr && wait->ptx->opcode == "mbarrier" && wait->ptx->has("try_wait")))
      continue;
    takeSource(*wait, again->ptx);
    branch->line = again->line;
  }
}

}  // namespace

std::vector<MachineInstruction> readMachineInstructions(const CompiledKernel& kernel) {
  const int architecture = cubinArchitecture(kernel.cubin);
  if (architecture < 70) return {};
  const std::string_view text = cubinSection(kernel.cubin, ".text." + kernel.entryName);
  std::vector<Encoding> encodings(text.size() / kMachineInstructionBytes);
  if (encodings.empty()) return {};
  std::memcpy(static_cast<void*>(encodings.data()), text.data(), encodings.size() * kMachineInstructionBytes);
  while (!encodings.empty() && encodings.back().opcode() == kNoOperation) encodings.pop_back();

  std::vector<MachineInstruction> code;
  code.reserve(encodings.size());
  for (const Encoding& encoding : encodings)
    code.push_back(decodeInstruction(encoding, static_cast<int64_t>(code.size()), architecture));
  // The padding starts with a branch to itself.
  if (!code.empty() && code.back().kind == MachineKind::Branch && code.back().target == code.size() - 1)
    code.pop_back();
  addLines(code, kernel);
  mendLinesOfProducts(code, kernel.module);
  mendLinesOfWaits(code);
  return code;
}

}  // namespace warpdial
