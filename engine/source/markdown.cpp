#include "engine/source/markdown.h"

#include <algorithm>

namespace warpdial::source {
namespace {

/// The first token after the line of the fence that starts at `at`, or 0 where no fence starts there.
size_t endOfFence(Tokens tokens, size_t at) {
  if (!tokens[at].startsLine || tokens[at] != "`" || tokens[at + 1] != "`" || tokens[at + 2] != "`") return 0;
  for (++at; at < tokens.size() && !tokens[at].startsLine;) ++at;
  return at;
}

}  // namespace

std::vector<std::pair<uint32_t, uint32_t>> dropMarkdown(std::vector<Token>& tokens, size_t textBytes) {
  const Tokens all = tokens;
  std::vector<std::pair<uint32_t, uint32_t>> prose;
  bool inProse = false;
  for (size_t at = 0; at < all.size(); ++at) {
    const size_t end = endOfFence(all, at);
    if (end == 0) continue;
    // A first fence may close code whose opening one was not copied.
    if (prose.empty() && !all.slice(0, at).mentions({"__global__"})) {
      inProse = true;
      uint32_t start = 0;
      if (all.slice(0, at).mentions({";", "include", "define"})) start = all[at].from;
      prose.emplace_back(start, 0);
    }
    if (inProse) {
      prose.back().second = all[end - 1].to;
    } else {
      prose.emplace_back(all[at].from, static_cast<uint32_t>(textBytes));
    }
    inProse = !inProse;
  }
  if (prose.empty()) return prose;
  std::erase_if(tokens, [&](const Token& token) {
    const auto after = std::ranges::upper_bound(prose, token.from, {}, &std::pair<uint32_t, uint32_t>::first);
    return after != prose.begin() && token.from < std::prev(after)->second;
  });
  return prose;
}

}  // namespace warpdial::source
