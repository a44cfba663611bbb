#include "engine/measure/format1_text.h"

#include <unicode/unistr.h>

#include <bit>

#include "engine/base/encoding.h"

namespace warpdial {

/// Format 1 let overlong sequences and surrogates pass as UTF-8, which no library does.
std::string format1Text(std::string_view bytes) {
  const bool isUtf16 = bytes.find('\0') != std::string_view::npos;
  if (isUtf16) return decodeText(bytes);
  icu::UnicodeString text;
  while (!bytes.empty()) {
    const auto lead = static_cast<uint8_t>(bytes.front());
    const size_t length = std::countl_one(lead);
    bool isSequence = length >= 2 && length <= 4 && length <= bytes.size();
    UChar32 character = lead & (0x7F >> length);
    for (size_t i = 1; isSequence && i < length; ++i) {
      const auto next = static_cast<uint8_t>(bytes[i]);
      isSequence = next >> 6 == 2;
      character = character << 6 | (next & 0x3F);
    }
    if (!isSequence) character = lead;
    if (character > 0x10FFFF || U_IS_SURROGATE(character)) character = 0xFFFD;
    text.append(character);
    bytes.remove_prefix(isSequence ? length : 1);
  }
  std::string utf8;
  return normaliseText(text.toUTF8String(utf8));
}

}  // namespace warpdial
