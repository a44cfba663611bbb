#include "engine/debug/dwarf_file.h"

#include <algorithm>
#include <cstring>

#include "engine/base/error.h"

namespace warpdial::debug {
namespace {

/// libdw reads only from an ELF file, so the sections are put in the least of one. It gets only those that hold the
/// entries: others could name files for it to open.
std::string elfImageOf(const ptx::DebugSections& sections) {
  std::string image(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](const std::string& name, Elf64_Word type, const std::string& bytes) {
    const auto nameAt = static_cast<Elf64_Word>(names.size());
    names += name + '\0';
    headers.push_back({.sh_name = nameAt, .sh_type = type, .sh_offset = image.size(), .sh_size = bytes.size()});
    image += bytes;
    image.resize((image.size() + 7) / 8 * 8);
  };
  for (const char* name : {".debug_info", ".debug_abbrev", ".debug_loc", ".debug_ranges", ".debug_str"}) {
    if (const auto found = sections.bytes.find(name); found != sections.bytes.end())
      add(name, SHT_PROGBITS, found->second);
  }
  add(".shstrtab", SHT_STRTAB, names);

  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_EXEC,
                          .e_machine = EM_CUDA,
                          .e_version = EV_CURRENT,
                          .e_shoff = image.size(),
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = static_cast<Elf64_Half>(headers.size()),
                          .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)};
  image.resize(header.e_shoff + headers.size() * sizeof(Elf64_Shdr));
  std::memcpy(image.data(), &header, sizeof header);
  std::memcpy(&image[header.e_shoff], headers.data(), headers.size() * sizeof(Elf64_Shdr));
  return image;
}

}  // namespace

std::vector<DwarfEntry> DwarfEntry::children() const {
  std::vector<DwarfEntry> all;
  Dwarf_Die child;
  for (int status = dwarf_child(&die_, &child); status == 0; status = dwarf_siblingof(&child, &child))
    all.emplace_back(child);
  return all;
}

std::optional<Dwarf_Attribute> DwarfEntry::attribute(unsigned name) const {
  Dwarf_Attribute found;
  if (dwarf_attr_integrate(&die_, name, &found) == nullptr) return std::nullopt;
  return found;
}

std::string DwarfEntry::text(unsigned name) const {
  auto found = attribute(name);
  const char* text = found ? dwarf_formstring(&*found) : nullptr;
  if (text == nullptr) return {};
  return text;
}

std::optional<uint64_t> DwarfEntry::number(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Word value = 0;
  if (!found || dwarf_formudata(&*found, &value) != 0) return std::nullopt;
  return value;
}

std::optional<DwarfEntry> DwarfEntry::reference(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Die other;
  if (!found || dwarf_formref_die(&*found, &other) == nullptr) return std::nullopt;
  return DwarfEntry(other);
}

std::span<const Dwarf_Op> DwarfEntry::expression(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (!found || dwarf_getlocation(&*found, &ops, &count) != 0) return {};
  return {ops, count};
}

DwarfFile::DwarfFile(std::string_view ptx) : sections_(ptx::layOutDebugSections(ptx)), image_(elfImageOf(sections_)) {
  static const bool isReady = elf_version(EV_CURRENT) != EV_NONE;
  if (isReady) elf_.reset(elf_memory(image_.data(), image_.size()));
  if (!elf_) fail("libelf cannot be used: {}", elf_errmsg(-1));
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (!dwarf_) fail("its debugging information cannot be read: {}", dwarf_errmsg(-1));
}

std::vector<DwarfEntry> DwarfFile::units() const {
  std::vector<DwarfEntry> all;
  size_t headerBytes = 0;
  for (Dwarf_Off at = 0, next = 0;
       dwarf_nextcu(dwarf_.get(), at, &next, &headerBytes, nullptr, nullptr, nullptr) == 0 && next > at; at = next) {
    Dwarf_Die unit;
    if (dwarf_offdie(dwarf_.get(), at + headerBytes, &unit) != nullptr) all.emplace_back(unit);
  }
  return all;
}

}  // namespace warpdial::debug
