#include "engine/saved/profile_json.h"

namespace warpdial {

Profile portableProfile(Profile profile) {
  if (!parseInteger(profile.id)) return profile;
  const auto stored = std::ranges::find(storedProfiles(), profile.name, &Profile::name);
  profile.id = "saved";
  if (stored != storedProfiles().end()) profile.id = stored->id;
  return profile;
}

Profile readProfile(const Field& field) {
  field.members();
  Json profile = field.json();
  profile["format"] = 1U;
  return parseProfile(profile.dump(), fmt::format("{}: device", field.fileName()));
}

}  // namespace warpdial
