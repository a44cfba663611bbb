#include "engine/code/carried_code.h"

#include <cstring>

#include "engine/base/error.h"
#include "engine/base/geometry.h"
#include "engine/code/elf_file.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

// The section holds ELF notes, which `strip` and the linker's --gc-sections leave alone. A note's data is the
// wrapper's address, and then names and values that each end in a zero. The last value is the PTX.
constexpr std::string_view kSection = ".note.warpdial";
constexpr std::string_view kOwner{"Warpdial-1\0\0", 12};
constexpr std::string_view kRelocatable = "warpdial-relocatable";

std::string fieldsOf(const CarriedCode& code) {
  std::string bytes;
  const auto add = [&](std::string_view name, const auto& value) {
    bytes.append(name).append(1, '\0').append(fmt::format("{}", value)).append(1, '\0');
  };
  const Program& program = code.program;
  add(code.relocatable ? kRelocatable : "architecture", code.architecture);
  add("compiler", code.compiler);
  add("path", code.path);
  add("source", program.source);
  add("standard", program.flags.standard);
  add("fast-math", program.flags.fastMath);
  add("arch-specific", program.flags.archSpecific);
  add("registers", program.maxRegisters);
  for (const std::string& folder : program.includeDirectories) add("folder", folder);
  for (const auto& [name, value] : program.defines) add("-D" + name, value);
  for (const auto& [path, text] : program.headers) add(path, text);
  return bytes.append("ptx").append(1, '\0');
}

/// Takes the text up to the next zero.
std::string_view takeField(std::string_view& bytes) {
  const std::string_view field = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(field.size() + 1, bytes.size()));
  return field;
}

int smallNumber(std::string_view text) {
  return static_cast<int>(std::clamp<int64_t>(parseInteger(text.substr(0, 8)).value_or(0), 0, 1000));
}

CarriedCode readNote(std::string_view bytes) {
  CarriedCode code;
  Program& program = code.program;
  std::memcpy(&code.wrapperAddress, bytes.data(), sizeof code.wrapperAddress);
  for (bytes.remove_prefix(sizeof code.wrapperAddress); !bytes.empty();) {
    const std::string_view name = takeField(bytes);
    const std::string_view value = takeField(bytes);
    if (name == kRelocatable) code.relocatable = true;
    if (name == kRelocatable || name == "architecture") code.architecture = smallNumber(value);
    if (name == "compiler") code.compiler = value;
    if (name == "path") code.path = value;
    if (name == "source") program.source = value;
    if (name == "standard") program.flags.standard = smallNumber(value);
    if (name == "fast-math") program.flags.fastMath = value == "true";
    if (name == "arch-specific") program.flags.archSpecific = value == "true";
    if (name == "registers") program.maxRegisters = smallNumber(value);
    if (name == "folder") program.includeDirectories.emplace_back(value);
    if (name.starts_with("-D")) program.defines[std::string(name.substr(2))] = value;
    if (name.starts_with('/')) program.headers[std::string(name)] = value;
    if (name == "ptx") code.ptx = value;
  }
  return code;
}

/// As a string of the assembler's, within a string of C's.
std::string quotedTwice(const std::filesystem::path& path) {
  std::string text;
  for (const unsigned char letter : path.string()) text += fmt::format(R"(\\{:03o})", letter);
  return fmt::format(R"(\"{}\")", text);
}

}  // namespace

std::filesystem::path writeCarrier(const CarriedCode& code, const std::filesystem::path& ptxPath,
                                   const std::filesystem::path& folder) {
  const auto fields = folder / "warpdial-fields";
  writeFile(fields, fieldsOf(code), Flush::No);
  auto header = folder / "warpdial-carrier.h";
  writeFile(header,
            fmt::format(R"(#ifndef __CUDA_ARCH__
__asm__(".pushsection {},\"\",%note\n.balign 4\n"
        ".long 11, .Lwarpdial_end - .Lwarpdial_start, 1\n.asciz \"{}\"\n.balign 4\n"
        ".Lwarpdial_start:\n.quad {}\n.incbin {}\n.incbin {}\n.Lwarpdial_end:\n.balign 4\n.popsection");
#endif
)",
                        kSection, kOwner.substr(0, kOwner.find('\0')), code.relocatable ? "0" : "_ZL15__fatDeviceText",
                        quotedTwice(fields), quotedTwice(ptxPath)),
            Flush::No);
  return header;
}

std::vector<CarriedCode> carriedCodeOf(const std::filesystem::path& object) {
  return readCarriedCode(ElfFile(object).contents(kSection));
}

std::vector<CarriedCode> readCarriedCode(std::string_view section) {
  constexpr size_t kStart = sizeof(Elf64_Nhdr) + kOwner.size();
  std::vector<CarriedCode> all;
  while (section.size() > kStart && section.substr(sizeof(Elf64_Nhdr)).starts_with(kOwner)) {
    Elf64_Nhdr header{};
    std::memcpy(&header, section.data(), sizeof header);
    const size_t end = kStart + roundUp(header.n_descsz, 4);
    if (header.n_descsz < sizeof(uint64_t) || end > section.size()) break;
    all.push_back(readNote(section.substr(kStart, header.n_descsz)));
    section.remove_prefix(end);
  }
  return all;
}

std::optional<int> relocatableArchitectureIn(std::string_view bytes) {
  const std::string mark = std::string(kRelocatable) + '\0';
  std::optional<int> highest;
  for (size_t at = 0; (at = bytes.find(mark)) != std::string_view::npos;) {
    bytes.remove_prefix(at + mark.size());
    highest = std::max(highest.value_or(0), smallNumber(takeField(bytes)));
  }
  return highest;
}

}  // namespace warpdial
