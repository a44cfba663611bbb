#include "engine/experiment/problem_size.h"

#include <cctype>

#include "engine/base/error.h"

namespace warpdial {
namespace {

/// "num", "rows" for numRows, and for NUM_ROWS.
std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  bool afterLower = false;
  for (const unsigned char letter : name) {
    const bool isLetter = std::isalpha(letter) != 0;
    if (!isLetter || (afterLower && std::isupper(letter) != 0)) words.emplace_back();
    if (isLetter) words.back() += static_cast<char>(std::tolower(letter));
    afterLower = std::islower(letter) != 0;
  }
  std::erase(words, "");
  return words;
}

bool containsAny(std::string_view word, std::string_view parts) {
  return std::ranges::any_of(split(parts, ' '),
                             [&](std::string_view part) { return word.find(part) != std::string_view::npos; });
}

bool isTuningWord(const std::string& word) {
  return word == "per" || containsAny(word, "tile block blk thread warp chunk unroll pad stage shared smem");
}

bool namesSize(const std::vector<std::string>& words) {
  const auto isSizeWord = [](const std::string& word) {
    return containsAny(word, "size count len num elem total width height depth rows cols columns dim batch");
  };
  // TILE_N and WMMA_K are no sizes, so a letter counts only by itself.
  const bool isLetter = words.size() == 1 && std::ranges::count(split("n m k w h nx ny nz", ' '), words[0]) > 0;
  return isLetter || std::ranges::any_of(words, isSizeWord);
}

bool isSize(const Manifest& manifest, const Knob& knob, const Settings& start, int64_t value, const Profile& profile) {
  const std::vector<std::string> words = wordsOf(knob.id);
  if (std::ranges::any_of(words, isTuningWord)) return false;
  if (namesSize(words)) return true;
  Settings moved = start;
  moved.knobs[knob.id] = value;
  try {
    const Experiment before = instantiate(manifest, start, profile);
    const Experiment after = instantiate(manifest, moved, profile);
    if (!std::ranges::equal(before.buffers, after.buffers, {}, &Buffer::bytes, &Buffer::bytes)) return true;
    return !knob.tunable && before.shown().launch.grid != after.shown().launch.grid;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Settings atSizeOf(const Manifest& manifest, const Settings& start, const Settings& point, const Profile& profile) {
  Settings sized = start;
  for (const Knob& knob : manifest.knobs) {
    const int64_t value = point.knobs.at(knob.id);
    if (value != start.knobs.at(knob.id) && isSize(manifest, knob, start, value, profile)) sized.knobs[knob.id] = value;
  }
  return resolve(manifest, sized, profile);
}

}  // namespace warpdial
