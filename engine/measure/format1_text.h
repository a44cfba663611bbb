// The text that format 1 took a source's bytes for. Its recordings hold hashes of that text, and its recovered edits
// are edits of it, so both need it in order to open. Nothing else may use it.
#pragma once

#include <string>
#include <string_view>

namespace warpdial {

/// The same as decodeText for UTF-8, UTF-16 and Latin-1. Any other encoding was taken for a mix of UTF-8 and Latin-1.
std::string format1Text(std::string_view bytes);

}  // namespace warpdial
