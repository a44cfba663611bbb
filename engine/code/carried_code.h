// What an object that Warpdial has compiled carries in a section of its own: its PTX, and the source that it came from.
// The linker puts those sections end to end.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/experiment/program.h"

namespace warpdial {

struct CarriedCode {
  std::string path{};  ///< The source's whole path. Empty where the source is not known.
  Program program{};   ///< Its text, headers, macros and flags.
  std::string compiler{};
  int architecture = 0;
  bool relocatable = false;     ///< It is linked with other files' device code.
  uint64_t wrapperAddress = 0;  ///< Of what it gives to __cudaRegisterFatBinary, unless it is relocatable.
  std::string ptx{};
};

/// Writes a header into `folder`, and returns its path. A file that is compiled with that header carries `code`, and
/// the PTX that nvcc keeps at `ptxPath` before it compiles the host's part.
std::filesystem::path writeCarrier(const CarriedCode& code, const std::filesystem::path& ptxPath,
                                   const std::filesystem::path& folder);

/// That of each file in an executable or a library.
std::vector<CarriedCode> carriedCodeOf(const std::filesystem::path& object);
/// The same from the section's bytes. It stops at the first that is damaged.
std::vector<CarriedCode> readCarriedCode(std::string_view section);

/// The highest architecture of the relocatable code in the bytes of an object or an archive.
std::optional<int> relocatableArchitectureIn(std::string_view bytes);

}  // namespace warpdial
