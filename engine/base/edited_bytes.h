// Carries edits that were made to a file's text back into its bytes.
#pragma once

#include <string>
#include <string_view>

namespace warpdial {

/// The bytes to save, where decodeText(original) has been edited into `text`. Whatever was not edited stays byte for
/// byte: a BOM, each line's own end, comments in any encoding. What is new takes the file's encoding and its first
/// line's end. Fails where that encoding cannot hold a new character.
std::string editedBytes(std::string_view original, std::string_view text);

}  // namespace warpdial
