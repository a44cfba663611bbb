// JSON, for the few files at the edges that read or write it.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/base/error.h"
#include "engine/base/geometry.h"
#include "engine/base/text.h"

namespace warpdial {

using Json = nlohmann::ordered_json;

struct Profile;
Json toJson(const Profile& profile);

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
inline void to_json(Json& json, const Dim3& extent) { json = {extent.x, extent.y, extent.z}; }
inline void from_json(const Json& json, Dim3& extent) { extent = {json.at(0), json.at(1), json.at(2)}; }
// NOLINTEND(readability-identifier-naming)

/// A value in a file that anyone may have written. Each way of reading it fails with the file and the field's path.
class Field {
 public:
  Field(const Json& json, std::string_view fileName, std::string path = {})
      : json_(&json), fileName_(fileName), path_(std::move(path)) {}

  const Json& json() const { return *json_; }
  std::string_view fileName() const { return fileName_; }

  Field operator[](std::string_view key) const;
  /// The member with this key, if there is one. A JSON null counts as absent.
  std::optional<Field> find(std::string_view key) const;
  // Of the field `key`, where one is named; then empty if that is absent.
  std::vector<Field> items(std::string_view key = {}) const;
  std::vector<std::pair<std::string, Field>> members(std::string_view key = {}) const;
  std::vector<Field> tuple(size_t count) const;

  std::string text() const;
  std::string text(std::string_view key, std::string_view fallback) const;
  std::vector<std::string> texts(std::string_view key) const;
  /// A text, or a number as it is written.
  std::string expression() const;
  std::string expression(std::string_view key, std::string_view fallback) const;
  /// A boolean member. An absent one is false.
  bool flag(std::string_view key) const;
  int64_t integer(int64_t least = INT64_MIN, int64_t most = INT64_MAX) const;
  double number(double least, double most) const;
  Dim3 extent() const;

  template <typename Enum, size_t Count>
  Enum choice(const Names<Enum, Count>& names) const {
    const auto found = names.find(text());
    if (!found) reject("one of " + names.list());
    return *found;
  }

  [[noreturn]] void reject(std::string_view wanted) const;

 private:
  std::string pathOf(std::string_view key) const;

  const Json* json_;
  std::string_view fileName_;
  std::string path_;
};

/// Fails with the place of a syntax error.
Json parseJson(std::string_view text, std::string_view fileName);

/// Hands the parsed text to `read`. A syntax error or a missing field becomes an Error that names the file.
template <typename Read>
auto readJson(std::string_view text, std::string_view fileName, Read read) {
  try {
    return read(parseJson(text, fileName));
  } catch (const Json::exception& error) {
    fail("{}: {}", fileName, error.what());
  }
}

}  // namespace warpdial
