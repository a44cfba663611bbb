// The DWARF of a debug build, which PTX holds as lists of numbers, laid out as the bytes that a DWARF library reads.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpdial::ptx {

/// PTX has no addresses, so each label or variable that the sections name is given one that stands for it.
struct DebugSections {
  struct Symbol {
    std::string_view name;
    uint32_t offset = 0;
  };

  std::map<std::string, std::string> bytes;  ///< By the section's name, such as ".debug_info".
  std::vector<std::string> symbols;

  std::optional<Symbol> symbolAt(uint64_t address) const;
};

DebugSections layOutDebugSections(std::string_view ptx);

}  // namespace warpdial::ptx
