#include "engine/experiment/manifest.h"

#include <cmath>

#include "engine/experiment/json.h"

namespace warpdial {
namespace {

std::string valueText(const Json& json) { return json.is_string() ? json.get<std::string>() : json.dump(); }

Knob parseKnob(const Json& json) {
  Knob knob;
  json.at("id").get_to(knob.id);
  json.at("label").get_to(knob.label);
  json.at("help").get_to(knob.help);
  knob.when = json.value("when", "");
  knob.choices = json.value("choices", std::vector<std::string>());
  knob.stops = json.value("values", std::vector<int64_t>());
  knob.tunable = json.value("tune", false);
  knob.isSize = json.contains("doubling");
  if (knob.isSize) {
    const int64_t last = json.at("doubling").at(1);
    for (int64_t size = json.at("doubling").at(0); size > 0 && size <= last; size *= 2) knob.stops.push_back(size);
  }
  knob.onlyStops = !json.contains("range");
  if (!knob.choices.empty()) {
    knob.maximum = std::ssize(knob.choices) - 1;
  } else if (knob.onlyStops) {
    knob.minimum = knob.stops.at(0);
    knob.maximum = knob.stops.back();
  } else {
    json.at("range").at(0).get_to(knob.minimum);
    json.at("range").at(1).get_to(knob.maximum);
  }
  if (knob.isSize && !json.contains("default")) return knob;
  if (knob.stops.empty()) {
    for (int64_t value = knob.minimum; value <= knob.maximum; ++value) knob.stops.push_back(value);
  }
  knob.initial = knob.parse(valueText(json.at("default")));
  return knob;
}

KnobValues parseKnobValues(const Manifest& manifest, const Json& json) {
  KnobValues values;
  for (const auto& [id, value] : json.items()) {
    const Knob* knob = manifest.findKnob(id);
    if (knob == nullptr) fail("{} has no knob '{}'", manifest.id, id);
    values[knob->id] = knob->parse(valueText(value));
  }
  return values;
}

/// "4096", "1e6", "2^20" and "1<<20" are all in use for sizes.
std::optional<int64_t> parseWholeNumber(std::string_view text) {
  if (const auto plain = parseInteger(text)) return plain;
  try {
    const double value = Scope().evaluate(std::string(text));
    if (value == std::floor(value) && std::abs(value) < 0x1p62) return static_cast<int64_t>(value);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string Knob::format(int64_t value) const { return choices.empty() ? std::to_string(value) : choices.at(value); }

int64_t Knob::parse(std::string_view text) const {
  if (const auto named = std::ranges::find(choices, text); named != choices.end()) return named - choices.begin();
  if (choices == std::vector<std::string>{"off", "on"}) {
    if (text == "true" || text == "yes") return 1;
    if (text == "false" || text == "no") return 0;
  }
  const auto value = parseWholeNumber(text);
  if (value && (onlyStops ? std::ranges::binary_search(stops, *value) : *value >= minimum && *value <= maximum)) {
    return *value;
  }
  if (!onlyStops) {
    fail("{} must be a whole number from {} to {}, not '{}'", id, grouped(minimum), grouped(maximum), text);
  }
  std::vector<std::string> legal;
  legal.reserve(stops.size());
  for (const int64_t stop : stops) legal.push_back(format(stop));
  fail("{} must be one of {}, not '{}'", id, join(legal, ", "), text);
}

void FileRequest::set(ArgumentSpec argument) {
  std::erase_if(arguments, [&](const ArgumentSpec& earlier) { return earlier.name == argument.name; });
  arguments.push_back(std::move(argument));
}

bool Manifest::launchesKernel() const {
  return steps.empty() || std::ranges::any_of(steps, [](const StepSpec& step) { return step.copy.empty(); });
}

const Knob* Manifest::findKnob(std::string_view name) const {
  if (name == "size" && !file) return sizeKnob();
  const auto found = std::ranges::find(knobs, name, &Knob::id);
  return found == knobs.end() ? nullptr : &*found;
}

const Knob* Manifest::sizeKnob() const {
  const auto found = std::ranges::find(knobs, true, &Knob::isSize);
  return found == knobs.end() ? nullptr : &*found;
}

Manifest parseManifest(std::string_view json, std::string_view fileName) {
  return readJson(json, fileName, [](const Json& root) {
    Manifest manifest;
    root.at("id").get_to(manifest.id);
    root.at("title").get_to(manifest.title);
    root.at("summary").get_to(manifest.summary);
    root.at("opens_on").get_to(manifest.opensOn);
    root.at("block").get_to(manifest.block);
    root.at("grid").get_to(manifest.fittedGrid);
    root.at("useful_bytes").get_to(manifest.usefulBytes);
    root.at("defines").get_to(manifest.defines);
    manifest.sharedBytes = root.value("shared_bytes", "0");
    manifest.work = root.value("work", "0");
    manifest.rowElements = root.value("row_elements", "0");
    manifest.maxRegisters = root.value("max_registers", "0");
    manifest.wrongWhen = root.value("wrong_when", "0");
    manifest.onChip = root.value("on_chip", false);
    manifest.flops = root.value("flops", "0");
    manifest.chunks = root.value("chunks", "1");
    manifest.streams = root.value("streams", "1");
    const Json places = root.value("places", Json::object());
    for (const auto& [name, place] : places.items()) manifest.places[name] = {place.at("host"), place.at("pinned")};
    for (const Json& step : root.value("steps", Json::array()))
      manifest.steps.push_back({step.value("copy", std::vector<std::string>()), step.value("when", "1")});
    manifest.showsMiddle = root.value("shows_middle", false);
    manifest.warmCache = root.value("warm", false);
    manifest.views = root.value("views", std::vector<std::string>());
    if (const Json metric = root.value("metric", Json()); !metric.is_null()) {
      manifest.metric = {metric.at("label"), metric.at("unit"), metric.at("count"),
                         metric.value("axes", std::vector<std::string>())};
    }
    for (const Json& rule : root.value("requires", Json::array()))
      manifest.requirements.push_back({rule.at("that"), rule.at("else")});
    for (const Json& knob : root.at("knobs")) manifest.knobs.push_back(parseKnob(knob));
    for (const auto& [name, argument] : root.at("arguments").items()) {
      const bool conditional = argument.is_object();
      manifest.arguments.push_back(parseArgument(name, valueText(conditional ? argument.at("value") : argument)));
      if (conditional) argument.at("when").get_to(manifest.arguments.back().when);
    }
    for (const Json& values : root.value("record_around", Json::array())) {
      manifest.recordAround.push_back(parseKnobValues(manifest, values));
    }
    return manifest;
  });
}

}  // namespace warpdial
