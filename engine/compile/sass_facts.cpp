#include "engine/compile/sass_facts.h"

#include <elf.h>

#include <cstring>

#include "engine/compile/cubin_attributes.h"
#include "engine/compile/machine_code.h"
#include "engine/compile/machine_instructions.h"

namespace warpdial {
namespace {

/// ptxas lists them in the attribute that nvdisasm calls EIATTR_ANNOTATIONS.
std::set<uint32_t> spillAddresses(const CompiledKernel& kernel) {
  struct Annotation {
    uint32_t kind;
    uint32_t address;
  };
  constexpr uint32_t kSpillOrRefill = 1;
  std::set<uint32_t> addresses;
  for (std::string_view contents : cubinAttributes(kernel, CubinAttribute::Annotations)) {
    while (const auto annotation = takeFromCubin<Annotation>(contents)) {
      if (annotation->kind != kSpillOrRefill) break;  // Other kinds have other lengths.
      addresses.insert(annotation->address);
    }
  }
  return addresses;
}

/// For code older than sm_70, which readMachineInstructions cannot read.
void noteLinesThroughPtx(SassListing& listing, const CompiledKernel& kernel) {
  std::map<int, int> sourceLines;
  for (const ptx::Function& function : kernel.module.functions) {
    for (const ptx::Instruction& instruction : function.instructions)
      sourceLines.emplace(instruction.ptxLine, instruction.line);
  }
  const std::map<uint64_t, int> ptxLines = ptxLinesOfCode(kernel.entryName, kernel.cubin);
  int line = 0;
  for (SassInstruction& instruction : listing.instructions) {
    const auto after = ptxLines.upper_bound(instruction.address);
    if (after == ptxLines.begin()) continue;
    if (const auto found = sourceLines.find(std::prev(after)->second); found != sourceLines.end()) {
      instruction.ptxLine = found->first;
      if (found->second != 0) line = found->second;
    }
    instruction.line = line;
  }
}

void noteLinesOfRoutines(SassListing& listing) {
  std::map<uint32_t, std::set<int>> callingLines;
  std::optional<int> routinesLine;
  bool hasPtx = true;
  for (SassInstruction& instruction : listing.instructions) {
    if (const std::string& name = instruction.function; !name.empty()) {
      const std::set<int>& callers = callingLines[instruction.address];
      hasPtx = !name.starts_with("__cuda_");
      routinesLine.reset();
      if (!hasPtx || name.starts_with("__internal_")) routinesLine = callers.size() == 1 ? *callers.begin() : 0;
    }
    instruction.line = routinesLine.value_or(instruction.line);
    if (!hasPtx) instruction.ptxLine = 0;
    if (instruction.target && instruction.opcode.starts_with("CAL"))
      callingLines[*instruction.target].insert(instruction.line);
  }
}

}  // namespace

void noteSourceLines(SassListing& listing, const CompiledKernel& kernel) {
  const std::vector<MachineInstruction> decoded = readMachineInstructions(kernel);
  if (decoded.empty()) noteLinesThroughPtx(listing, kernel);
  for (SassInstruction& instruction : listing.instructions) {
    const size_t index = instruction.address / kMachineInstructionBytes;
    if (index >= decoded.size()) break;
    instruction.line = decoded[index].line;
    if (decoded[index].ptx != nullptr) instruction.ptxLine = decoded[index].ptx->ptxLine;
  }
  noteLinesOfRoutines(listing);
}

void noteStackUses(SassListing& listing, const CompiledKernel& kernel) {
  const std::set<uint32_t> spills = spillAddresses(kernel);
  // A kernel that came as a cubin has no report from ptxas.
  const bool knowsSpills = !spills.empty() || (kernel.hasPtx() && kernel.resources.spillBytes == 0);
  for (SassInstruction& instruction : listing.instructions) {
    const std::string_view name = std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
    const bool isMarked = spills.contains(instruction.address);
    if (isMarked && name.starts_with("ST")) {
      instruction.stackUse = StackUse::SpillStore;
    } else if (isMarked && name.starts_with("LD")) {
      instruction.stackUse = StackUse::SpillLoad;
    } else if (name == "LDL" || name == "STL") {
      instruction.stackUse = knowsSpills ? StackUse::OwnData : StackUse::Unknown;
    }
  }
}

std::optional<size_t> symbolIndexOf(const CompiledKernel& kernel) {
  const std::string_view names = cubinSection(kernel.cubin, ".strtab");
  std::string_view symbols = cubinSection(kernel.cubin, ".symtab");
  const std::string wanted = kernel.entryName + '\0';
  for (size_t index = 0; const auto symbol = takeFromCubin<Elf64_Sym>(symbols); ++index) {
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_name >= names.size()) continue;
    if (names.substr(symbol->st_name).starts_with(wanted)) return index;
  }
  return std::nullopt;
}

}  // namespace warpdial
