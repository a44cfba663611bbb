#include "engine/code/elf_file.h"

#include <cstring>
#include <fstream>

namespace warpdial {
namespace {

template <typename Value>
std::vector<Value> valuesIn(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
  return values;
}

std::string_view nameAt(std::string_view names, size_t offset) {
  names.remove_prefix(std::min(offset, names.size()));
  return names.substr(0, names.find('\0'));
}

}  // namespace

ElfFile::ElfFile(std::filesystem::path path) : path_(std::move(path)) {
  const std::string start = read(0, sizeof(Elf64_Ehdr));
  if (!start.starts_with(ELFMAG) || start[EI_CLASS] != ELFCLASS64) return;
  const Elf64_Ehdr header = valuesIn<Elf64_Ehdr>(start).front();
  sections_ = valuesIn<Elf64_Shdr>(read(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  if (header.e_shstrndx < sections_.size())
    names_ = read(sections_[header.e_shstrndx].sh_offset, sections_[header.e_shstrndx].sh_size);
  const auto segments = valuesIn<Elf64_Phdr>(read(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first != segments.end()) firstAddress_ = first->p_vaddr;
}

std::string ElfFile::contents(std::string_view section) const {
  const Elf64_Shdr* header = find(section);
  if (header == nullptr) return {};
  return read(header->sh_offset, header->sh_size);
}

std::vector<std::string> ElfFile::imports() const {
  const std::string names = contents(".dynstr");
  std::vector<std::string> imports;
  for (const Elf64_Sym& symbol : valuesIn<Elf64_Sym>(contents(".dynsym"))) {
    if (symbol.st_shndx == SHN_UNDEF) imports.emplace_back(nameAt(names, symbol.st_name));
  }
  return imports;
}

uint64_t ElfFile::addressOf(uint64_t offset) const {
  // The loader counts an executable with a fixed address as loaded at 0, and dladdr as loaded at that address.
  if (offset >= firstAddress_) return offset;
  return offset + firstAddress_;
}

std::string ElfFile::read(uint64_t offset, uint64_t bytes) const {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path_, error);
  if (error || offset > size || bytes > size - offset) return {};
  std::string contents(bytes, '\0');
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset)).read(contents.data(), static_cast<std::streamsize>(bytes));
  return contents;
}

const Elf64_Shdr* ElfFile::find(std::string_view section) const {
  for (const Elf64_Shdr& header : sections_) {
    if (nameAt(names_, header.sh_name) == section) return &header;
  }
  return nullptr;
}

}  // namespace warpdial
