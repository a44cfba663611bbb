// Insertions as new text, and as a diff.
#include <fmt/core.h>

#include "engine/fix/rewrite.h"

namespace warpdial::fix {

std::string applied(const std::string& source, const Insertions& insertions) {
  std::string text;
  size_t done = 0;
  for (const auto& [at, added] : insertions) {
    text.append(source, done, at - done).append(added);
    done = at;
  }
  return text.append(source, done);
}

std::string unifiedDiff(const std::string& source, const Insertions& insertions, std::string_view fileName,
                        std::string_view lineEnd) {
  constexpr size_t kContext = 2;
  std::vector<std::pair<std::string, std::string>> lines;
  std::vector<size_t> changed;
  for (size_t start = 0, end = 0; start < source.size(); start = end) {
    end = std::min(source.find('\n', start), source.size() - 1) + 1;
    Insertions own;
    for (auto entry = insertions.lower_bound(start); entry != insertions.lower_bound(end); ++entry)
      own[entry->first - start] = entry->second;
    const std::string old = source.substr(start, end - start);
    if (lines.emplace_back(old, applied(old, own)).second != old) changed.push_back(lines.size() - 1);
  }
  std::string diff =
      fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n", fileName, fileName.find(' ') == std::string_view::npos ? "" : "\t");
  size_t added = 0;
  for (size_t i = 0; i < changed.size(); ++i) {
    const size_t from = changed[i] - std::min(changed[i], kContext);
    while (i + 1 < changed.size() && changed[i + 1] - changed[i] <= 2 * kContext + 1) ++i;
    const size_t to = std::min(changed[i] + kContext + 1, lines.size());
    std::string body;
    size_t count = 0;
    const auto put = [&](char mark, std::string_view text) {
      for (size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
        end = std::min(text.find('\n'), text.size());
        body += fmt::format("{}{}{}", mark, text.substr(0, end),
                            end < text.size() ? lineEnd : "\n\\ No newline at end of file\n");
        count += mark == '-' ? 0 : 1;
      }
    };
    for (const auto& [old, now] : std::span(lines).subspan(from, to - from)) {
      const bool kept = now.ends_with(old) && (now == old || now[now.size() - old.size() - 1] == '\n');
      if (!kept) put('-', old);
      put('+', std::string_view(now).substr(0, now.size() - (kept ? old.size() : 0)));
      if (kept) put(' ', old);
    }
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", from + 1, to - from, from + 1 + added, count, body);
    added += count - (to - from);
  }
  return diff;
}

}  // namespace warpdial::fix
