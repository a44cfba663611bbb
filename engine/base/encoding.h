// The text that a file's bytes stand for. ICU tells the encoding, and converts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpdial {

/// The text of a file in any encoding, as normalised UTF-8.
std::string decodeText(std::string_view bytes);

/// Takes out of UTF-8 text what editors and browsers put in. Every line ends in "\n", every kind of space is a plain
/// one, and invisible marks such as a BOM are gone. The lines keep their numbers.
std::string normaliseText(std::string_view utf8);

/// A file's normalised text, with the way back to its bytes.
struct DecodedFile {
  std::string encoding;
  std::string text;
  /// For each byte of the text, and for its end: where that character starts among the file's bytes.
  std::vector<size_t> offsets;
};

DecodedFile decodeFile(std::string_view bytes);

/// The same characters in UTF-8, not normalised.
std::string convertedToUtf8(std::string_view bytes);

/// Fails, and quotes the text, where the encoding lacks one of its characters.
std::string encodeText(std::string_view utf8, const std::string& encoding);

}  // namespace warpdial
