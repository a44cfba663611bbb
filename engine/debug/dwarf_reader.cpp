#include "engine/debug/dwarf_reader.h"

#include <dwarf.h>

#include "engine/base/error.h"
#include "engine/debug/dwarf_types.h"
#include "engine/platform/system.h"

namespace warpdial::debug {
namespace {

using ptx::Storage;
using Expression = std::span<const Dwarf_Op>;

constexpr int kDeepestScope = 200;

/// The number of a register spells its name.
std::string registerName(uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
  return name;
}

std::optional<Storage::Piece> pieceOf(Expression ops) {
  if (ops.size() == 2 && ops.back().atom == DW_OP_stack_value) ops = ops.first(1);
  if (ops.size() != 1) return std::nullopt;
  const Dwarf_Op& op = ops[0];
  if (op.atom == DW_OP_regx) return Storage::Piece{.name = registerName(op.number)};
  if (op.atom == DW_OP_constu || op.atom == DW_OP_consts) return Storage::Piece{.bits = op.number};
  if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return Storage::Piece{.bits = uint64_t{op.atom} - DW_OP_lit0};
  return std::nullopt;
}

bool isConst(const DwarfEntry& variable) {
  auto type = variable.reference(DW_AT_type);
  for (int depth = 0; type && depth < kDeepestScope; ++depth) {
    if (type->tag() != DW_TAG_typedef && type->tag() != DW_TAG_array_type) return type->tag() == DW_TAG_const_type;
    type = type->reference(DW_AT_type);
  }
  return false;
}

Storage constantOf(const DwarfEntry& entry) {
  auto attribute = entry.attribute(DW_AT_const_value);
  // Any other variable is given a constant if that is all that is ever assigned to it, even where it never is.
  if (!attribute || !isConst(entry)) return {};
  std::span<const std::byte> bytes;
  Dwarf_Block block;
  const auto number = entry.number(DW_AT_const_value);
  if (number) {
    bytes = std::as_bytes(std::span(&*number, 1));
  } else if (dwarf_formblock(&*attribute, &block) == 0) {
    bytes = std::as_bytes(std::span(block.data, block.length));
  }
  return {.kind = Storage::Kind::Constant, .bytes = {bytes.begin(), bytes.end()}};
}

class ScopeReader {
 public:
  ScopeReader(std::string_view text, const ptx::Module& module, ptx::DebugInfo& info)
      : file_(text), info_(info), types_(info) {
    for (const ptx::Variable& variable : module.variables) variables_[variable.name] = &variable;
    for (const ptx::Function& function : module.functions) {
      for (const ptx::Variable& variable : function.variables) variables_[variable.name] = &variable;
      for (const auto& [name, instruction] : function.labels)
        labels_[name.substr(0, name.find('#'))] = {.function = &function, .instruction = instruction};
    }
  }

  void read(const std::string& kernel) {
    std::vector<DwarfEntry> entries;
    for (const DwarfEntry& unit : file_.units()) collect(unit, entries, 0);
    const auto own = std::ranges::find_if(entries, [&](const DwarfEntry& entry) {
      const ptx::Function* function = functionOf(entry);
      return function != nullptr && function->name == kernel;
    });
    if (own == entries.end()) fail("its debugging information says nothing of the kernel");
    kernelsFile_ = own->number(DW_AT_decl_file);
    for (const DwarfEntry& entry : entries) {
      function_ = functionOf(entry);
      if (function_ != nullptr && !info_.functions.contains(function_->name)) {
        readScope(entry, 0, info_.functions[function_->name].scopes, 0);
      } else if (entry.tag() == DW_TAG_variable) {
        readGlobal(entry);
      } else if (entry.tag() == DW_TAG_enumeration_type || entry.tag() == DW_TAG_structure_type) {
        types_.read(entry);
      }
    }
  }

 private:
  struct Label {
    const ptx::Function* function = nullptr;
    size_t instruction = 0;
  };

  /// All that is outside functions.
  static void collect(const DwarfEntry& parent, std::vector<DwarfEntry>& entries, int depth) {
    for (const DwarfEntry& child : parent.children()) {
      entries.push_back(child);
      if (child.tag() == DW_TAG_namespace && depth < kDeepestScope) collect(child, entries, depth + 1);
    }
  }

  Label labelAt(uint64_t address) const {
    const auto symbol = file_.sections().symbolAt(address);
    const auto found = symbol ? labels_.find(symbol->name) : labels_.end();
    if (found == labels_.end()) return {};
    return found->second;
  }

  const ptx::Function* functionOf(const DwarfEntry& entry) const {
    Dwarf_Addr start = 0;
    if (entry.tag() != DW_TAG_subprogram || dwarf_lowpc(entry.die(), &start) != 0) return nullptr;
    return labelAt(start).function;
  }

  std::optional<ptx::CodeRange> rangeBetween(uint64_t start, uint64_t end) const {
    const Label first = labelAt(start);
    const Label last = labelAt(end);
    if (function_ == nullptr || first.function != function_ || last.function != function_) return std::nullopt;
    return ptx::CodeRange{.begin = first.instruction, .end = last.instruction};
  }

  /// From its first instruction to its last.
  std::optional<ptx::CodeRange> rangeOf(const DwarfEntry& scope) const {
    std::optional<ptx::CodeRange> all;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(scope.die(), at, &base, &start, &end)) > 0;) {
      const auto part = rangeBetween(start, end);
      if (!part) continue;
      const ptx::CodeRange before = all.value_or(*part);
      all = {.begin = std::min(before.begin, part->begin), .end = std::max(before.end, part->end)};
    }
    return all;
  }

  void readScope(const DwarfEntry& entry, size_t parent, std::vector<ptx::Scope>& scopes, int depth) {
    ptx::Scope scope{.range = {.end = function_->instructions.size()},
                     .isFunction = entry.tag() != DW_TAG_lexical_block,
                     .parent = parent};
    if (!scopes.empty()) scope.range = rangeOf(entry).value_or(ptx::CodeRange{});
    if (scope.isFunction) {
      scope.isInKernelsFile = entry.number(DW_AT_decl_file) == kernelsFile_;
      scope.linkageName = entry.text(DW_AT_MIPS_linkage_name);
      if (entry.number(DW_AT_call_file) == kernelsFile_)
        scope.callLine = static_cast<int>(entry.number(DW_AT_call_line).value_or(0));
    } else {
      scope.isInKernelsFile = scopes[parent].isInKernelsFile;
      scope.linkageName = scopes[parent].linkageName;
    }
    const size_t index = scopes.size();
    scopes.push_back(std::move(scope));
    for (const DwarfEntry& child : entry.children()) {
      const int tag = child.tag();
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
        scopes[index].variables.push_back(readVariable(child));
      } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && depth < kDeepestScope) {
        readScope(child, index, scopes, depth + 1);
      }
    }
  }

  void readGlobal(const DwarfEntry& entry) {
    ptx::SourceVariable variable = readVariable(entry);
    // The constants of the library's templates come by the thousand, and no expression can name them.
    if (variable.name.find('<') == std::string::npos) info_.globals.push_back(std::move(variable));
  }

  ptx::SourceVariable readVariable(const DwarfEntry& entry) {
    ptx::SourceVariable variable{.name = demangle(entry.text(DW_AT_name)),
                                 .type = types_.typeOf(entry),
                                 .line = static_cast<int>(entry.number(DW_AT_decl_line).value_or(0)),
                                 .isParameter = entry.tag() == DW_TAG_formal_parameter,
                                 .isInKernelsFile = entry.number(DW_AT_decl_file) == kernelsFile_};
    if (!entry.text(DW_AT_name).starts_with("_Z")) variable.name = entry.text(DW_AT_name);
    const Expression ops = entry.expression(DW_AT_location);
    if (!entry.attribute(DW_AT_location)) {
      variable.storage = constantOf(entry);
    } else if (!ops.empty() && ops[0].atom == DW_OP_addr) {
      placeInMemory(entry, ops, variable);
    } else if (function_ != nullptr && variable.type->isScalar()) {
      variable.storage = scatteredStorage(entry, ops);
      // The compiler does not record where a bool is given the result of a comparison.
      if (variable.type->kind == ptx::DataType::Kind::Bool && !isConst(entry) && (!variable.isParameter || ops.empty()))
        variable.storage = {};
    }
    return variable;
  }

  void placeInMemory(const DwarfEntry& entry, Expression ops, ptx::SourceVariable& variable) const {
    const auto symbol = file_.sections().symbolAt(ops[0].number);
    if (!symbol) return;
    Storage storage{.kind = Storage::Kind::Memory, .name = std::string(symbol->name), .offset = symbol->offset};
    for (const Dwarf_Op& op : ops.subspan(1)) {
      if (op.atom != DW_OP_plus_uconst) return;
      storage.offset += op.number;
    }
    if (const auto found = variables_.find(storage.name); found != variables_.end()) {
      const ptx::Variable& own = *found->second;
      variable.isShared = own.space == ptx::StateSpace::Shared;
      variable.isOnStack = own.space == ptx::StateSpace::Local;
      // A constexpr needs no memory, and will have none once what the code never mentions is gone.
      if (own.space == ptx::StateSpace::Global && variable.type->isNumber() && isConst(entry)) {
        storage = {.kind = Storage::Kind::Constant, .bytes = own.initial};
        storage.bytes.resize(variable.type->bytes);
      }
    }
    variable.storage = std::move(storage);
  }

  Storage scatteredStorage(const DwarfEntry& entry, Expression everywhere) const {
    Storage storage{.kind = Storage::Kind::Scattered};
    if (!everywhere.empty()) {
      auto piece = pieceOf(everywhere);
      if (!piece || piece->name.empty()) return {};
      piece->range.end = function_->instructions.size();
      storage.pieces = {*piece};
      return storage;
    }
    auto list = entry.attribute(DW_AT_location);
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* ops = nullptr;
    size_t count = 0;
    ptrdiff_t at = 0;
    while (list && (at = dwarf_getlocations(&*list, at, &base, &start, &end, &ops, &count)) > 0) {
      auto piece = pieceOf({ops, count});
      const auto range = rangeBetween(start, end);
      if (!piece || !range) return {};
      piece->range = *range;
      storage.pieces.push_back(*piece);
    }
    if (at < 0 || storage.pieces.empty()) return {};
    return storage;
  }

  DwarfFile file_;
  ptx::DebugInfo& info_;
  DwarfTypes types_;
  std::map<std::string, Label, std::less<>> labels_;
  std::map<std::string, const ptx::Variable*> variables_;
  std::optional<uint64_t> kernelsFile_;
  const ptx::Function* function_ = nullptr;  ///< The one that is being read.
};

}  // namespace

std::shared_ptr<ptx::DebugInfo> readDebugInfo(std::string_view text, const ptx::Module& module,
                                              const std::string& kernel) {
  auto info = std::make_shared<ptx::DebugInfo>();
  ScopeReader(text, module, *info).read(kernel);
  return info;
}

}  // namespace warpdial::debug
