#include "engine/experiment/profile.h"

#include <algorithm>

#include "engine/base/resources.h"
#include "engine/experiment/json.h"

namespace warpdial {

Json toJson(const Profile& profile) {
  Json json;
  forEachField(profile, [&](const char* key, const auto& field) { json[key] = field; });
  return json;
}

const std::vector<Profile>& storedProfiles() {
  static const std::vector<Profile> profiles = [] {
    std::vector<Profile> all;
    for (const Resource& file : allResources()) {
      if (!file.path.starts_with("resources/profiles/")) continue;
      readJson(file.contents, file.path, [&](const Json& json) {
        forEachField(all.emplace_back(), [&](const char* key, auto& field) { json.at(key).get_to(field); });
      });
    }
    return all;
  }();
  return profiles;
}

const Profile* findStoredProfile(std::string_view id) {
  const auto& profiles = storedProfiles();
  const auto found = std::ranges::find(profiles, id, &Profile::id);
  return found == profiles.end() ? nullptr : &*found;
}

const Profile& defaultProfile() { return *findStoredProfile("h100"); }

}  // namespace warpdial
