// The debugging sections of some PTX, opened with libdw, and the few questions that are asked of its entries.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <span>

#include "engine/ptx/debug_sections.h"

namespace warpdial::debug {

/// One of DWARF's debugging information entries. An attribute is also looked for in the entry that it is a copy of.
class DwarfEntry {
 public:
  explicit DwarfEntry(const Dwarf_Die& die) : die_(die) {}

  int tag() const { return dwarf_tag(&die_); }
  uint64_t offset() const { return dwarf_dieoffset(&die_); }
  Dwarf_Die* die() const { return &die_; }
  std::vector<DwarfEntry> children() const;

  std::optional<Dwarf_Attribute> attribute(unsigned name) const;
  /// Empty where it has no such attribute.
  std::string text(unsigned name) const;
  std::optional<uint64_t> number(unsigned name) const;
  std::optional<DwarfEntry> reference(unsigned name) const;
  /// A location that is the same everywhere. Empty for a list.
  std::span<const Dwarf_Op> expression(unsigned name) const;

 private:
  mutable Dwarf_Die die_;  // libdw keeps what it has looked up in it.
};

class DwarfFile {
 public:
  /// Fails where the PTX has no DWARF that can be read.
  explicit DwarfFile(std::string_view ptx);

  const ptx::DebugSections& sections() const { return sections_; }
  /// One for each file that was compiled.
  std::vector<DwarfEntry> units() const;

 private:
  ptx::DebugSections sections_;
  std::string image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

}  // namespace warpdial::debug
