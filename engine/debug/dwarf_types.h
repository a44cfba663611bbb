// Reads the types of a debug build.
#pragma once

#include "engine/debug/dwarf_file.h"
#include "engine/ptx/debug_info.h"

namespace warpdial::debug {

class DwarfTypes {
 public:
  explicit DwarfTypes(ptx::DebugInfo& info);

  /// The type of a variable or a member, or the one that a type is made from. Never null: it may be void.
  const ptx::DataType* typeOf(const DwarfEntry& entry);
  /// The type that the entry is.
  const ptx::DataType* read(const DwarfEntry& entry);

 private:
  const ptx::DataType* readNew(const DwarfEntry& entry);
  const ptx::DataType* readArray(const DwarfEntry& entry);
  void readMembers(const DwarfEntry& entry, ptx::DataType& type);

  ptx::DebugInfo* info_;
  const ptx::DataType* void_;
  std::map<uint64_t, const ptx::DataType*> known_;  ///< By the offsets of their entries.
  int depth_ = 0;
};

}  // namespace warpdial::debug
