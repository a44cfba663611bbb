#include "engine/experiment/gpu_fit.h"

#include <cmath>
#include <functional>
#include <set>

#include "engine/base/error.h"
#include "engine/experiment/expression.h"

namespace warpdial {
namespace {

constexpr int kFittedStops = 32;
constexpr double kLargestGpuSize = 0x1p53;
constexpr size_t kLongestLessonExpression = 200;
constexpr std::string_view kNearWord = " near ";
constexpr std::string_view kAsBytesWords = " as bytes";

bool isLetterOfSize(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// A division by zero on some GPU must not become a wild value.
int64_t wholeSize(double value) {
  if (std::isnan(value)) return 0;
  return std::llround(std::clamp(value, -kLargestGpuSize, kLargestGpuSize));
}

/// Sizes are near in ratio: 3 is nearer to 4 than to 2.
int64_t stopNear(const std::vector<int64_t>& stops, double value) {
  value = std::clamp(static_cast<double>(wholeSize(value)), static_cast<double>(stops.front()),
                     static_cast<double>(stops.back()));
  return std::ranges::min(stops, {}, [&](int64_t stop) {
    if (stops.front() <= 0) return std::abs(static_cast<double>(stop) - value);
    return std::abs(std::log(static_cast<double>(stop) / value));
  });
}

/// A GPU's numbers, and the manifest's sizes on it.
class GpuSizes {
 public:
  GpuSizes(const Manifest& manifest, const Profile& profile) : manifest_(manifest) {
    define("sms", profile.multiprocessors);
    forEachField(profile, [this](const char* name, const auto& field) {
      if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(field)>>)
        define(name, static_cast<double>(field));
    });
    defineSizes();
  }

  /// "EXPRESSION", or "EXPRESSION near KNOB".
  double evaluate(std::string_view text) {
    const size_t near = text.rfind(kNearWord);
    const double value = scope_.evaluate(std::string(trim(text.substr(0, near))));
    if (near == std::string_view::npos) return value;
    const std::string_view id = trim(text.substr(near + kNearWord.size()));
    const Knob* knob = manifest_.findKnob(id);
    if (knob == nullptr) fail("cannot work out '{}': there is no knob '{}'", text, id);
    return static_cast<double>(stopNear(stopsOf(*knob), value));
  }

  std::vector<int64_t> stopsOf(const Knob& knob) {
    if (knob.fittedStep.empty()) return knob.stops;
    if (knob.onlyStops) fail("the knob '{}' needs a 'range' for its 'step_on_gpu'", knob.id);
    const double step = scope_.evaluate(knob.fittedStep);
    std::vector<int64_t> stops;
    for (int steps = 1; steps <= kFittedStops; ++steps) {
      const int64_t stop = std::clamp(wholeSize(std::ceil(steps * step)), knob.minimum, knob.maximum);
      if (stops.empty() || stop > stops.back()) stops.push_back(stop);
    }
    return stops;
  }

  /// Whether any word of the text is one of the names.
  bool isNamedIn(std::string_view text) const {
    std::string words(text);
    std::ranges::replace_if(words, std::not_fn(isLetterOfSize), ' ');
    return std::ranges::any_of(split(words, ' '), [this](std::string_view word) { return names_.contains(word); });
  }

 private:
  void define(const std::string& name, double value) {
    scope_.define(name, value);
    names_.insert(name);
  }

  /// Sizes may use each other in any order, so those that fail are tried again for as long as others succeed.
  void defineSizes() {
    auto waiting = manifest_.sizes;
    for (const auto& [name, expression] : waiting) {
      if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, isLetterOfSize))
        fail("the size '{:.40}' must have a name of letters, digits and _, with no digit first", name);
      if (names_.contains(name)) fail("the size '{}' has the name of one of the GPU's own numbers", name);
    }
    while (!waiting.empty()) {
      std::vector<std::string> problems;
      const size_t defined = std::erase_if(waiting, [&](const auto& size) {
        try {
          define(size.first, evaluate(size.second));
          return true;
        } catch (const Error& error) {
          problems.push_back(fmt::format("the size '{}': {}", size.first, error.what()));
          return false;
        }
      });
      if (defined == 0) throw Error(join(problems, "; "));
    }
  }

  const Manifest& manifest_;
  Scope scope_;
  std::set<std::string, std::less<>> names_;
};

std::string sizeInWords(double value) {
  if (std::abs(value) < 100 && value != std::floor(value)) return fmt::format("{:.3g}", value);
  const int64_t whole = wholeSize(value);
  if (whole < 0) return '-' + grouped(-whole);
  return grouped(whole);
}

/// What stands for `{inside}`. Absent for braces that are only text, such as {32, 8} or {x}.
std::optional<std::string> filledIn(std::string_view inside, bool isInAddress, GpuSizes& sizes) {
  if (inside.size() > kLongestLessonExpression || !sizes.isNamedIn(inside)) return std::nullopt;
  std::string text(trim(inside));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');
  const bool isBytes = text.ends_with(kAsBytesWords);
  if (isBytes) text.resize(text.size() - kAsBytesWords.size());
  try {
    const double value = sizes.evaluate(text);
    if (isInAddress) return std::to_string(wholeSize(value));
    if (isBytes) return formatBytes(std::max<int64_t>(wholeSize(value), 0));
    return sizeInWords(value);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The length of the code that opens the text: from its run of backticks to the end of the next such run.
size_t lengthOfCode(std::string_view text) {
  const std::string_view ticks = text.substr(0, text.find_first_not_of('`'));
  const size_t end = text.find(ticks, ticks.size());
  if (end == std::string_view::npos) return ticks.size();
  return end + ticks.size();
}

std::string lessonOn(std::string_view rest, GpuSizes& sizes) {
  std::string lesson;
  bool isInAddress = false;
  while (!rest.empty()) {
    size_t length = 1;
    std::optional<std::string> value;
    if (rest.starts_with("](")) isInAddress = true;
    if (rest.starts_with(')') || rest.starts_with("\n\n")) isInAddress = false;
    if (rest.starts_with('`')) length = lengthOfCode(rest);
    if (rest.starts_with("\\{") || rest.starts_with("\\`")) length = 2;
    if (rest.starts_with('{')) {
      const size_t end = rest.find_first_of("{}", 1);
      if (end != std::string_view::npos && rest[end] == '}')
        value = filledIn(rest.substr(1, end - 1), isInAddress, sizes);
      if (value) length = end + 1;
    }
    lesson += value.value_or(std::string(rest.substr(0, length)));
    rest.remove_prefix(length);
  }
  return lesson;
}

bool hasBraces(const Manifest& manifest) { return manifest.writtenLesson.find('{') != std::string::npos; }

bool followsGpu(const Manifest& manifest) {
  const auto isFitted = [](const Knob& knob) { return !knob.fittedDefault.empty() || !knob.fittedStep.empty(); };
  return !manifest.sizes.empty() || hasBraces(manifest) || std::ranges::any_of(manifest.knobs, isFitted);
}

}  // namespace

void fitManifest(Manifest& manifest, const Profile& profile) {
  if (!followsGpu(manifest)) return;
  GpuSizes sizes(manifest, profile);
  for (Knob& knob : manifest.knobs) {
    knob.stops = sizes.stopsOf(knob);
    if (knob.fittedDefault.empty()) continue;
    const double wanted = sizes.evaluate(knob.fittedDefault);
    knob.initial = std::clamp(wholeSize(wanted), knob.minimum, knob.maximum);
    if (knob.onlyStops) knob.initial = stopNear(knob.stops, wanted);
  }
  if (hasBraces(manifest)) manifest.lesson = lessonOn(manifest.writtenLesson, sizes);
}

std::shared_ptr<const Manifest> fittedTo(const std::shared_ptr<const Manifest>& manifest, const Profile& profile) {
  if (!followsGpu(*manifest)) return manifest;
  auto copy = std::make_shared<Manifest>(*manifest);
  fitManifest(*copy, profile);
  const auto isSame = [](const Knob& one, const Knob& other) {
    return one.initial == other.initial && one.stops == other.stops;
  };
  if (copy->lesson == manifest->lesson && std::ranges::equal(copy->knobs, manifest->knobs, isSame)) return manifest;
  return copy;
}

}  // namespace warpdial
