// Reads single sections of an executable or a library, which may be far too large to read whole.
#pragma once

#include <elf.h>

#include <filesystem>
#include <string>
#include <vector>

namespace warpdial {

/// A file that is missing, or is no 64-bit ELF file, has no sections.
class ElfFile {
 public:
  explicit ElfFile(std::filesystem::path path);

  bool has(std::string_view section) const { return find(section) != nullptr; }
  /// Empty where there is none of that name.
  std::string contents(std::string_view section) const;
  /// The symbols that it wants from shared libraries.
  std::vector<std::string> imports() const;
  /// The address that the linker gave to what lies at that offset from where the file was loaded.
  uint64_t addressOf(uint64_t offset) const;

 private:
  std::string read(uint64_t offset, uint64_t bytes) const;
  const Elf64_Shdr* find(std::string_view section) const;

  std::filesystem::path path_;
  std::vector<Elf64_Shdr> sections_;
  std::string names_;
  uint64_t firstAddress_ = 0;
};

}  // namespace warpdial
