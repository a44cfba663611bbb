// JSON, for the few files at the edges that read or write it.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/base/error.h"
#include "engine/base/geometry.h"

namespace warpdial {

using Json = nlohmann::ordered_json;

struct Profile;
Json toJson(const Profile& profile);

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
inline void to_json(Json& json, const Dim3& extent) { json = {extent.x, extent.y, extent.z}; }
inline void from_json(const Json& json, Dim3& extent) { extent = {json.at(0), json.at(1), json.at(2)}; }
// NOLINTEND(readability-identifier-naming)

/// Hands the parsed text to `read`. A syntax error or a missing field becomes an Error that names the file.
template <typename Read>
auto readJson(std::string_view text, std::string_view fileName, Read read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    fail("{}: {}", fileName, error.what());
  }
}

}  // namespace warpdial
