// What the student has last typed for each exercise, kept from one start to the next as a .cu file of its own.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace warpdial::ui {

class KeptAnswers {
 public:
  /// With no folder, they last only as long as this object.
  explicit KeptAnswers(std::optional<std::filesystem::path> folder) : folder_(std::move(folder)) {}

  /// Absent where none was kept. Fails where one was, and cannot be read.
  std::optional<std::string> find(const std::string& exercise) const;
  /// Fails where it cannot write.
  void keep(const std::string& exercise, const std::string& text);

 private:
  std::optional<std::filesystem::path> folder_;
  std::map<std::string, std::string> inMemory_;
};

}  // namespace warpdial::ui
