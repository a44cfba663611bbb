#include "engine/propose/knobs.h"

namespace warpdial::propose {

Knob knobFor(const std::string& id, int64_t value, std::string help, bool tunable) {
  Knob knob{
      .id = id, .label = id, .help = std::move(help), .maximum = kLargestKnob, .initial = value, .tunable = tunable};
  std::set<int64_t> stops{value};
  if (value <= 4) stops.insert({std::min<int64_t>(value, 1), 1, 2, 3, 4, 8});
  if (value <= 4 && (id.find("PAD") != std::string::npos || id.find("Pad") != std::string::npos)) stops.insert(0);
  const int64_t largestFactor = tunable ? 8 : 64;
  for (int64_t factor = 2; factor <= largestFactor && value > 4; factor *= 2)
    stops.insert({std::max<int64_t>(value / factor, 1), std::min(value * factor, kLargestKnob)});
  knob.stops.assign(stops.begin(), stops.end());
  return knob;
}

std::vector<source::Constant> unambiguous(std::vector<source::Constant> all) {
  std::map<std::string_view, std::set<int64_t>> values;
  for (const source::Constant& constant : all) values[constant.name].insert(constant.value);
  std::erase_if(all, [&](const source::Constant& constant) {
    return std::exchange(values[constant.name], {}).size() != 1 || constant.value < 0 || constant.value >= INT32_MAX ||
           constant.name.starts_with("__") || constant.name.starts_with("CUDA");
  });
  return all;
}

}  // namespace warpdial::propose
