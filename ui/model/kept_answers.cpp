#include "ui/model/kept_answers.h"

#include "engine/base/encoding.h"
#include "engine/platform/files.h"
#include "engine/source/headers.h"

namespace warpdial::ui {

std::optional<std::string> KeptAnswers::find(const std::string& exercise) const {
  if (!folder_) {
    if (!inMemory_.contains(exercise)) return std::nullopt;
    return inMemory_.at(exercise);
  }
  const std::filesystem::path path = *folder_ / (exercise + ".cu");
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  return decodeText(readFile(path, source::kMaxSourceBytes));
}

void KeptAnswers::keep(const std::string& exercise, const std::string& text) {
  if (!folder_) {
    inMemory_[exercise] = text;
    return;
  }
  // On a shared machine, other students must not read them.
  std::error_code ignored;
  if (std::filesystem::create_directories(*folder_, ignored))
    std::filesystem::permissions(*folder_, std::filesystem::perms::owner_all, ignored);
  writeFile(*folder_ / (exercise + ".cu"), text, Flush::No);
}

}  // namespace warpdial::ui
