#include "engine/study/lesson_figures.h"

#include <set>

#include "engine/base/error.h"
#include "engine/experiment/predictions.h"

namespace warpdial {
namespace {

constexpr std::string_view kEstimateMark = "est.";
constexpr std::string_view kWrongResultFigure = "wrong result";

std::set<Origin> originsIn(const LessonFigures& figures, std::string_view markdown) {
  std::set<Origin> origins;
  replaceLinks(markdown, [&](const WrittenLink& link) {
    const auto found = figures.byTarget.find(link.target);
    if (link.scheme != kLessonScheme || found == figures.byTarget.end()) return std::string();
    if (const auto origin = found->second.origin) origins.insert(*origin);
    return std::string();
  });
  return origins;
}

/// A live GPU's id is its number, so it is known by its name.
const Profile* storedProfileLike(const Profile& profile) {
  const auto stored = std::ranges::find(storedProfiles(), profile.name, &Profile::name);
  if (stored == storedProfiles().end()) return nullptr;
  return &*stored;
}

/// "H100", "RTX 4090"
std::string briefGpuName(const Profile& profile) {
  const Profile* stored = storedProfileLike(profile);
  if (stored == nullptr) return replaceAll(replaceAll(profile.name, "NVIDIA ", ""), "GeForce ", "");
  std::string name = replaceAll(stored->id, "-", " ");
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

std::string withArticle(const std::string& gpu) {
  // The names are spelled out: "an H100", "a T4".
  const bool opensOnVowel = gpu.find_first_of("AEFHILMNORSX") == 0;
  return (opensOnVowel ? "an " : "a ") + gpu;
}

/// "recorded", "measured or recorded"
std::string realOrigins(std::set<Origin> origins) {
  origins.erase(Origin::Estimated);
  std::vector<std::string> names;
  names.reserve(origins.size());
  for (const Origin origin : origins) names.emplace_back(kOriginNames[origin]);
  return join(names, " or ");
}

}  // namespace

std::string LessonFigures::originSentence(std::string_view markdown) const {
  const std::set<Origin> origins = originsIn(*this, markdown);
  const std::string real = realOrigins(origins);
  if (origins.empty()) return {};
  if (real.empty()) return fmt::format("The figures are estimates for the {}.", gpu.name);
  std::string but;
  if (origins.contains(Origin::Estimated)) but = fmt::format(", but for the estimates, marked \"{}\"", kEstimateMark);
  return fmt::format("The figures were {} on {}{}.", real, withArticle(gpu.name), but);
}

std::string LessonFigures::originWords(std::string_view markdown) const {
  const std::set<Origin> origins = originsIn(*this, markdown);
  const std::string real = realOrigins(origins);
  if (origins.empty()) return {};
  if (real.empty()) return "estimated for the " + briefGpuName(gpu);
  if (origins.contains(Origin::Estimated)) return "partly estimated for the " + briefGpuName(gpu);
  return fmt::format("{} on {}", real, withArticle(briefGpuName(gpu)));
}

LessonFigure figureOf(const Manifest& manifest, const LessonLink& link, const Measurement& measurement) {
  if (measurement.status == Status::Wrong) return {.text = std::string(kWrongResultFigure)};
  if (!measurement.timing) return {};
  const Origin origin = measurement.timing->origin;
  std::string text = describeSpeed(manifest, *measurement.timing, link.axis.knob.id);
  if (origin == Origin::Estimated) text = fmt::format("{} {}", kEstimateMark, text);
  return {.text = std::move(text), .origin = origin};
}

Recording::Key keyOfLink(const Manifest& manifest, const LessonLink& link, const Profile& profile) {
  const Settings settings = resolve(manifest, link.settings, profile);
  return Recording::keyOf(settings, instantiate(manifest, settings, profile).shown().launch);
}

LessonFigures recordedFigures(const Manifest& manifest, const Profile& profile) {
  LessonFigures figures{.gpu = profile};
  const Profile* stored = storedProfileLike(profile);
  const auto recording = storedRecording(manifest, stored != nullptr ? *stored : profile);
  if (!recording) return figures;
  for (const LessonLink& link : lessonLinks(manifest)) {
    try {
      const Settings settings = resolve(manifest, link.settings, profile);
      const Launch launch = instantiate(manifest, settings, profile).shown().launch;
      const LessonFigure figure = figureOf(manifest, link, recording->lookUp(manifest, settings, launch));
      if (!figure.text.empty()) figures.byTarget[link.target] = figure;
    } catch (const Error&) {
      continue;  // A link may show a refusal, which has no figure.
    }
  }
  return figures;
}

LessonFigure obtainFigure(const std::shared_ptr<const Manifest>& manifest, const LessonLink& link,
                          Benchmarker& benchmarker, const std::stop_token& stop) {
  if (!benchmarker.device().gpu && !benchmarker.device().profile.rates) return {};
  const Measurement measurement = benchmarker.measureOrEstimate(
      manifest, link.settings, {.measure = kQuickMeasure, .urgency = Urgency::Later}, stop);
  if (measurement.status == Status::NotTimed && meantToBeWrong(*manifest, link.settings))
    return {.text = std::string(kWrongResultFigure)};
  return figureOf(*manifest, link, measurement);
}

std::string lessonWithFigures(const Manifest& manifest, const LessonFigures& figures,
                              const std::function<std::string(const LessonLink&)>& render) {
  Manifest lettered = manifest;
  lettered.lesson = withLetteredChoices(manifest);
  std::string text = renderLesson(lettered, [&](const LessonLink& link) {
    const auto figure = figures.byTarget.find(link.target);
    if (figure == figures.byTarget.end() || figure->second.text.empty()) return render(link);
    return fmt::format("{} ({})", render(link), figure->second.text);
  });
  text = replaceLinks(text, [](const WrittenLink& link) { return std::string(link.text); });
  const std::string origin = figures.originSentence(manifest.lesson);
  if (origin.empty()) return text;
  return fmt::format("{}\n{}\n", text, origin);
}

}  // namespace warpdial
