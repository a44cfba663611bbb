#include "engine/experiment/profile.h"

#include <algorithm>

#include "engine/base/encoding.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/experiment/json.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

constexpr int kFormat = 1;
constexpr int kOldestOfCuda13 = 75;
constexpr uint64_t kMaxProfileBytes = 1 << 20;

bool isCount(const Json& json, uint64_t least, uint64_t most) {
  return json.is_number_unsigned() && json >= least && json <= most;
}

/// Reads the fields of one object, and names the one that is missing or wrong.
struct FieldReader {
  const Json& object;
  std::string_view fileName;
  std::string_view prefix{};

  template <typename Field>
  void operator()(const char* key, Field& field) const {
    if (!object.contains(key)) fail("{}: the field '{}{}' is missing", fileName, prefix, key);
    const Json& value = object.at(key);
    const auto require = [&](bool valid, std::string_view kind) {
      if (valid) return;
      std::string found = "this list or object";
      if (!value.is_structured()) found = value.dump(-1, ' ', true);
      fail("{}: the field '{}{}' must be {}, not {:.40}", fileName, prefix, key, kind, found);
    };
    if constexpr (std::is_same_v<Field, std::string>) {
      require(value.is_string(), "a text");
    } else if constexpr (std::is_same_v<Field, bool>) {
      require(value.is_boolean(), "true or false");
    } else if constexpr (std::is_same_v<Field, double>) {
      const bool isAbsentUnit = std::string_view(key) == "tensor_per_cycle" && value == 0;
      require(isAbsentUnit || (value.is_number() && value >= 1e-6 && value <= 1e9), "a number from 1e-6 to 1e9");
    } else if constexpr (std::is_same_v<Field, Dim3>) {
      const auto isExtent = [](const Json& extent) { return isCount(extent, 1, INT32_MAX); };
      require(value.is_array() && value.size() == 3 && std::all_of(value.begin(), value.end(), isExtent),
              "three positive whole numbers");
    } else {
      const uint64_t least = std::string_view(key).starts_with("reserved") ? 0 : 1;
      const uint64_t most = uint64_t{1} << (std::is_same_v<Field, int> ? 20 : 48);
      require(isCount(value, least, most), fmt::format("a whole number from {} to {}", least, grouped(most)));
    }
    value.get_to(field);
  }
};

constexpr Names<FigureBasis, 4> kFigureBasisNames{{"measured", "published", "derived", "guessed"}};

/// Reads `sources` and `error`, which a profile need not have.
void readEvidence(const Field& file, Profile& profile) {
  const std::vector<Field> sources = file.items("sources");
  profile.sources.reserve(sources.size());
  for (const Field& source : sources) {
    profile.sources.push_back({.figures = source.texts("figures"),
                               .basis = source["basis"].choice(kFigureBasisNames),
                               .text = source["text"].text()});
  }
  if (const auto error = file.find("error")) {
    profile.error = ProfileError{.launches = static_cast<int>((*error)["launches"].integer(1, INT32_MAX)),
                                 .median = (*error)["median"].number(0, 1000),
                                 .ninetieth = (*error)["ninetieth"].number(0, 1000),
                                 .what = (*error)["what"].text()};
  }
}

}  // namespace

Json toJson(const Profile& profile) {
  Json json;
  forEachField(profile, [&](const char* key, const auto& field) { json[key] = field; });
  json.update({{"calibrated", profile.calibrated}, {"source", profile.source}, {"rates", nullptr}});
  if (profile.rates) forEachRate(*profile.rates, [&](const char* key, double rate) { json["rates"][key] = rate; });
  if (profile.rates) {
    forEachOptionalRate(*profile.rates, [&](const char* key, double rate) {
      if (rate > 0) json["rates"][key] = rate;
    });
  }
  for (const FigureSource& source : profile.sources) {
    json["sources"].push_back(
        {{"figures", source.figures}, {"basis", kFigureBasisNames[source.basis]}, {"text", source.text}});
  }
  if (const auto& error = profile.error) {
    json["error"] = {{"launches", error->launches},
                     {"median", error->median},
                     {"ninetieth", error->ninetieth},
                     {"what", error->what}};
  }
  return json;
}

std::string serialise(const Profile& profile) {
  Json json{{"format", kFormat}};
  json.update(toJson(profile));
  return json.dump(2) + '\n';
}

Profile parseProfile(std::string_view text, std::string_view fileName) {
  return readJson(decodeText(text), fileName, [&](const Json& json) {
    const FieldReader read{.object = json, .fileName = fileName};
    int format = 0;
    read("format", format);
    if (format != kFormat)
      fail("{}: the field 'format' is {}, and this version reads {}. Update Warpdial", fileName, format, kFormat);
    Profile profile;
    forEachField(profile, read);
    read("calibrated", profile.calibrated);
    read("source", profile.source);
    if (json.contains("rates") && !json.at("rates").is_null()) {
      const FieldReader readRate{.object = json.at("rates"), .fileName = fileName, .prefix = "rates."};
      forEachRate(profile.rates.emplace(), readRate);
      forEachOptionalRate(*profile.rates, [&](const char* key, double& rate) {
        if (readRate.object.contains(key)) readRate(key, rate);
      });
    }
    readEvidence(Field(json, fileName), profile);
    if (profile.maxThreadsPerBlock > 1024)
      fail("{}: the field 'max_threads_per_block' is over 1,024, which no GPU allows", fileName);
    if (profile.multiprocessors > 4096) fail("{}: the field 'multiprocessors' is over the limit of 4,096", fileName);
    if (profile.sharedBytesPerBlock > 16 << 20)
      fail("{}: the field 'shared_bytes_per_block' is over the limit of 16 MiB", fileName);
    if (profile.maxThreadsPerSm < profile.maxThreadsPerBlock)
      fail("{}: the field 'max_threads_per_sm' is below 'max_threads_per_block'", fileName);
    return profile;
  });
}

Profile loadProfile(const std::string& path) { return parseProfile(readFile(path, kMaxProfileBytes), path); }

const std::vector<Profile>& storedProfiles() {
  static const std::vector<Profile> profiles = [] {
    std::vector<Profile> all;
    for (const Resource& file : allResources()) {
      if (file.path.starts_with("resources/profiles/")) all.push_back(parseProfile(file.contents, file.path));
    }
    // CUDA 13 cannot compile for Pascal or Volta, and a stored profile must give one result on every machine.
    for (Profile& profile : all) {
      if (profile.compiledFor() < kOldestOfCuda13) profile.standIn = kOldestOfCuda13;
    }
    const auto rank = [](const Profile& profile) {
      if (profile.id == "h100") return 1e9;  // The default comes first.
      return profile.peakGbPerSecond;
    };
    std::ranges::sort(all, std::greater(), rank);
    return all;
  }();
  return profiles;
}

const Profile* findStoredProfile(std::string_view id) {
  const auto& profiles = storedProfiles();
  const auto found = std::ranges::find(profiles, id, &Profile::id);
  if (found == profiles.end()) return nullptr;
  return &*found;
}

const Profile& defaultProfile() { return *findStoredProfile("h100"); }

std::string accuracyOf(const Profile& profile) {
  if (!profile.rates) return "";
  if (!profile.error) return "its estimates have not been compared with times measured on the card";
  const ProfileError& error = *profile.error;
  return fmt::format("on {} {}, half of its estimates were within {:.0f}% and 9 in 10 within {:.0f}%",
                     grouped(error.launches), error.what, 100 * error.median, 100 * error.ninetieth);
}

std::string caveatOf(const Profile& profile) {
  std::vector<std::string> parts;
  if (profile.compiledFor() != profile.architecture) {
    parts.push_back(fmt::format(
        "today's compiler cannot target sm_{}. The limits and the occupancy rules are this GPU's; the registers are "
        "those of sm_{}, and the other pictures follow today's rules",
        profile.architecture, profile.compiledFor()));
  }
  if (!profile.rates && parts.empty()) return "the profile has no rates, so it gives no estimates";
  if (profile.rates && !profile.calibrated)
    parts.push_back("the profile is not calibrated, and " + accuracyOf(profile));
  return join(parts, "; ");
}

}  // namespace warpdial
