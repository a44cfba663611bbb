// Insertions as new text, and as a diff.
#include <fmt/core.h>

#include "engine/base/encoding.h"
#include "engine/fix/rewrite.h"

namespace warpdial::fix {
namespace {

/// A patch must quote a line as the disk has it, with any BOM, non-breaking space or line end of its own.
std::string quoted(std::string_view line, std::string_view onDisk, std::string_view lineEnd) {
  if (normaliseText(onDisk) == line) return std::string(onDisk);
  return replaceAll(std::string(line), "\n", lineEnd);
}

}  // namespace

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
                        std::string_view onDisk) {
  constexpr size_t kContext = 2;
  std::string_view lineEnd = "\n";
  if (onDisk.find("\r\n") != std::string_view::npos) lineEnd = "\r\n";
  std::vector<std::string_view> original = linesOf(onDisk);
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
  original.resize(lines.size());
  std::string label(fileName);
  if (label.find(' ') != std::string::npos) label += '\t';  // A tab ends a name that has spaces.
  std::string diff = fmt::format("--- a/{0}\n+++ b/{0}\n", label);
  size_t added = 0;
  for (size_t i = 0; i < changed.size(); ++i) {
    const size_t from = changed[i] - std::min(changed[i], kContext);
    while (i + 1 < changed.size() && changed[i + 1] - changed[i] <= 2 * kContext + 1) ++i;
    const size_t to = std::min(changed[i] + kContext + 1, lines.size());
    std::string body;
    size_t count = 0;
    const auto put = [&](char mark, std::string_view text, std::string_view raw) {
      for (const std::string_view line : linesOf(text)) {
        body += mark + quoted(line, raw, lineEnd);
        if (!line.ends_with('\n')) body += "\n\\ No newline at end of file\n";
        if (mark != '-') ++count;
      }
    };
    for (size_t line = from; line < to; ++line) {
      const auto& [old, now] = lines[line];
      // What goes above a BOM would leave that in the middle of the file.
      const bool kept = now == old || (now.ends_with('\n' + old) && !original[line].starts_with("\xEF\xBB\xBF"));
      if (kept) {
        put('+', std::string_view(now).substr(0, now.size() - old.size()), {});
        put(' ', old, original[line]);
      } else {
        put('-', old, original[line]);
        put('+', now, {});
      }
    }
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", from + 1, to - from, from + 1 + added, count, body);
    added += count - (to - from);
  }
  return diff;
}

}  // namespace warpdial::fix
