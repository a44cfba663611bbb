#include "engine/base/edited_bytes.h"

#include <bit>
#include <dtl/dtl.hpp>
#include <span>
#include <unordered_map>
#include <utility>

#include "engine/base/encoding.h"
#include "engine/base/text.h"

namespace warpdial {
namespace {

/// Lines or characters, as views into one text.
using Pieces = std::vector<std::string_view>;
using Stretch = std::span<const std::string_view>;

/// Comparing takes time in the square of what differs, so a longer change is compared only at its two ends.
constexpr size_t kMostComparedPieces = 20'000;

Pieces charactersOf(Stretch lines) {
  Pieces characters;
  for (std::string_view line : lines) {
    for (; !line.empty(); line.remove_prefix(characters.back().size())) {
      const size_t length = std::max(1, std::countl_one(static_cast<unsigned char>(line.front())));
      characters.push_back(line.substr(0, length));
    }
  }
  return characters;
}

/// Calls `keep` with each piece of `old` that stays, and `replace` with each stretch between those and what takes its
/// place.
template <typename Keep, typename Replace>
void compare(Stretch old, Stretch now, Keep keep, Replace replace) {
  for (; !old.empty() && !now.empty() && old.front() == now.front(); old = old.subspan(1), now = now.subspan(1))
    keep(old.front());
  size_t alikeAtEnd = 0;
  while (alikeAtEnd < std::min(old.size(), now.size()) &&
         old[old.size() - 1 - alikeAtEnd] == now[now.size() - 1 - alikeAtEnd])
    ++alikeAtEnd;
  const Stretch tail = old.last(alikeAtEnd);
  old = old.first(old.size() - alikeAtEnd);
  now = now.first(now.size() - alikeAtEnd);

  if (old.size() + now.size() <= kMostComparedPieces) {
    dtl::Diff<std::string_view> diff(Pieces(old.begin(), old.end()), Pieces(now.begin(), now.end()));
    diff.compose();
    size_t removed = 0;
    size_t added = 0;
    for (const auto& [piece, edit] : diff.getSes().getSequence()) {
      if (edit.type == dtl::SES_DELETE) {
        ++removed;
      } else if (edit.type == dtl::SES_ADD) {
        ++added;
      } else {
        if (removed + added > 0) replace(old.first(removed), now.first(added));
        keep(old[removed]);
        old = old.subspan(std::exchange(removed, 0) + 1);
        now = now.subspan(std::exchange(added, 0) + 1);
      }
    }
  }
  if (!old.empty() || !now.empty()) replace(old, now);
  for (const std::string_view piece : tail) keep(piece);
}

class Editor {
 public:
  explicit Editor(std::string_view original)
      : original_(original), file_(decodeFile(original)), lines_(linesOf(file_.text)) {
    for (const std::string_view line : lines_) bytesOfLine_.try_emplace(line, bytesOf(line));
    lineEnd_ = encodeText("\n", file_.encoding);
    if (const size_t first = file_.text.find('\n'); first != std::string::npos)
      lineEnd_ = bytesOf(std::string_view(file_.text).substr(first, 1));
  }

  std::string editInto(std::string_view text) {
    result_ = original_.substr(0, file_.offsets.front());  // A BOM.
    compare(
        lines_, linesOf(text), [&](std::string_view line) { result_ += bytesOf(line); },
        [&](Stretch old, Stretch now) { replaceLines(old, now); });
    return std::move(result_);
  }

 private:
  /// `piece` is a view into the file's text.
  std::string_view bytesOf(std::string_view piece) const {
    const size_t start = piece.data() - file_.text.data();
    return original_.substr(file_.offsets[start], file_.offsets[start + piece.size()] - file_.offsets[start]);
  }

  void replaceLines(Stretch old, Stretch now) {
    // Lines that were moved or copied bring their bytes along.
    if (std::ranges::all_of(now, [&](std::string_view line) { return bytesOfLine_.contains(line); }) && old.empty()) {
      for (const std::string_view line : now) result_ += bytesOfLine_.at(line);
      return;
    }
    compare(
        charactersOf(old), charactersOf(now), [&](std::string_view character) { result_ += bytesOf(character); },
        [&](Stretch /*removed*/, Stretch added) { insert(added); });
  }

  void insert(Stretch characters) {
    std::string pending;
    for (const std::string_view character : characters) {
      if (character == "\n") {
        result_ += encodeText(std::exchange(pending, {}), file_.encoding) + lineEnd_;
      } else {
        pending += character;
      }
    }
    result_ += encodeText(pending, file_.encoding);
  }

  std::string_view original_;
  DecodedFile file_;
  Pieces lines_;
  std::unordered_map<std::string_view, std::string_view> bytesOfLine_;
  std::string lineEnd_;
  std::string result_;
};

}  // namespace

std::string editedBytes(std::string_view original, std::string_view text) { return Editor(original).editInto(text); }

}  // namespace warpdial
