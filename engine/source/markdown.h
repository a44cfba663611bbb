// Code that was pasted from a page or a chat often keeps its Markdown fences, and the prose round them.
#pragma once

#include "engine/source/tokens.h"

namespace warpdial::source {

/// Takes the fences, and all that stands outside them, out of a file's tokens. Returns the start and end of each
/// stretch.
std::vector<std::pair<uint32_t, uint32_t>> dropMarkdown(std::vector<Token>& tokens, size_t textBytes);

}  // namespace warpdial::source
