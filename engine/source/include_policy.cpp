#include "engine/source/include_policy.h"

#include "engine/base/error.h"
#include "engine/source/kernel_extraction.h"

namespace warpdial::source {
namespace {

constexpr std::string_view kSpaces = " \t\f\v\r";
constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// The length of the backslash at `at`, or 0. Before C++17, two question marks and a slash are a backslash too.
size_t backslashLength(std::string_view text, size_t at) {
  if (text[at] == '\\') return 1;
  if (text.substr(at, 3) == "?\?/") return 3;
  return 0;
}

/// The text with its continued lines joined, and where each letter of that came from.
struct Joined {
  explicit Joined(std::string_view original) {
    for (size_t at = 0; at < original.size(); ++at) {
      if (const size_t slash = backslashLength(original, at); slash != 0) {
        const size_t next = original.find_first_not_of(kSpaces, at + slash);
        if (next < original.size() && original[next] == '\n') {
          at = next;
          continue;
        }
      }
      text += original[at];
      places.push_back(at);
    }
  }

  std::string text;
  std::vector<size_t> places;
};

/// Whether a word there could be a directive's name. Any byte past ASCII might be a space to the compiler.
bool followsHash(std::string_view text, size_t at) {
  while (at > 0 && (kSpaces.find(text[at - 1]) != std::string_view::npos || (text[at - 1] & 0x80) != 0)) --at;
  const std::string_view before = text.substr(0, at);
  return before.ends_with('#') || before.ends_with("%:") || before.ends_with("?\?=") || before.ends_with("*/");
}

/// The name after `#include`, between its quotes or angle brackets. Empty if it is written in any other way.
std::string_view includedName(std::string_view rest) {
  rest = rest.substr(0, 200);
  rest = trim(rest.substr(0, rest.find('\n')));
  if (!rest.starts_with('"') && !rest.starts_with('<')) return {};
  const char closer = rest[0] == '"' ? '"' : '>';
  const size_t end = rest.find(closer, 1);
  if (end == std::string_view::npos) return {};
  return rest.substr(1, end - 1);
}

bool isToolkitHeader(std::string_view name) {
  return !name.empty() && isSystemHeader(name) && std::ranges::all_of(name, [](char letter) {
    return letter == '.' || letter == '/' || kNameLetters.find(letter) != std::string_view::npos;
  });
}

void blockDirectives(std::string& original, const Program& program) {
  // The compiler may end a line at either of these, or skip them.
  std::ranges::replace_if(
      original, [](char letter) { return letter == '\r' || letter == '\0'; }, ' ');
  const Joined joined(original);
  const std::string_view text = joined.text;
  for (const std::string_view word : {"include", "import", "embed"}) {
    for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; at += word.size()) {
      const std::string_view rest = text.substr(at + word.size());
      const bool isLonger =
          !rest.empty() && kNameLetters.find(rest[0]) != std::string_view::npos && !rest.starts_with("_next");
      if (isLonger || !followsHash(text, at)) continue;
      std::string_view name;
      if (word == "include") name = includedName(rest);
      if (program.headers.contains(std::string(name))) continue;
      if (isToolkitHeader(name)) {
        // A name in quotes would be looked for in the working folder first.
        const size_t start = name.data() - text.data();
        original[joined.places[start - 1]] = '<';
        original[joined.places[start + name.size()]] = '>';
        continue;
      }
      for (size_t i = 0; i < word.size(); ++i) original[joined.places[at + i]] = std::string_view("error  ")[i];
    }
  }
}

bool isOneLine(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) { return letter < ' ' && letter != '\t'; });
}

/// What a string of PTX is replaced by. `before` is the text before it on its line.
std::string_view harmlessString(std::string_view before, std::string_view text) {
  const auto isPlain = [](std::string_view word) {
    return std::ranges::all_of(word, [](char letter) {
      return letter == '.' || letter == '-' || letter == ' ' || kNameLetters.find(letter) != std::string_view::npos;
    });
  };
  if (trim(before) == ".pragma" && isPlain(text)) return text;
  const std::string_view name = text.substr(text.rfind('/') + 1);
  if (name.starts_with("warpdial-") && isPlain(name)) return name;
  return "warpdial-other.h";
}

}  // namespace

std::string ptxWithoutPaths(std::string_view ptx) {
  std::string result;
  for (const std::string_view line : linesOf(ptx)) {
    size_t done = 0;
    for (size_t open = 0; (open = line.find('"', done)) != std::string_view::npos;) {
      const size_t close = std::min(line.find_first_of("\"\n", open + 1), line.size());
      result.append(line.substr(done, open + 1 - done));
      result.append(harmlessString(line.substr(0, open), line.substr(open + 1, close - open - 1))).append(1, '"');
      done = close;
      if (line.substr(close).starts_with('"')) ++done;
    }
    result.append(line.substr(done));
  }
  return result;
}

void checkMacrosAndKernelName(const Program& program) {
  if (!isOneLine(program.kernel) || program.kernel.find_first_of("#\\;") != std::string::npos)
    fail("the kernel's name is not a C++ name");
  for (const auto& [name, value] : program.defines) {
    const std::string_view plain = std::string_view(name).substr(0, name.find('('));
    if (plain.empty() || plain.find_first_not_of(kNameLetters) != std::string_view::npos || !isOneLine(name) ||
        !isOneLine(value))
      fail("the macro '{:.40}' must have a plain name, and a value of one line", isOneLine(name) ? name : "");
  }
}

void blockOutsideIncludes(Program& program) {
  checkMacrosAndKernelName(program);
  blockDirectives(program.source, program);
  for (auto& [name, text] : program.headers) blockDirectives(text, program);
}

}  // namespace warpdial::source
