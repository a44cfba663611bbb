#include "engine/experiment/profile.h"

#include <algorithm>

#include "engine/base/resources.h"
#include "engine/experiment/json.h"

namespace warpdial {
namespace {

/// One list of fields serves both directions.
void forEachField(auto& profile, auto visit) {
  visit("id", profile.id);
  visit("name", profile.name);
  visit("architecture", profile.architecture);
  visit("multiprocessors", profile.multiprocessors);
  visit("memory_bytes", profile.memoryBytes);
  visit("free_bytes", profile.freeBytes);
  visit("l2_bytes", profile.l2Bytes);
  visit("peak_gb_per_s", profile.peakGbPerSecond);
  visit("drives_display", profile.drivesDisplay);
  visit("max_block", profile.maxBlock);
  visit("max_grid", profile.maxGrid);
  visit("max_threads_per_block", profile.maxThreadsPerBlock);
  visit("max_threads_per_sm", profile.maxThreadsPerSm);
  visit("registers_per_block", profile.registersPerBlock);
  visit("registers_per_sm", profile.registersPerSm);
  visit("static_shared_bytes_per_block", profile.staticSharedBytesPerBlock);
  visit("shared_bytes_per_block", profile.sharedBytesPerBlock);
  visit("shared_bytes_per_sm", profile.sharedBytesPerSm);
  visit("reserved_shared_bytes_per_block", profile.reservedSharedBytesPerBlock);
  visit("max_texture_elements", profile.maxTextureElements);
}

}  // namespace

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
