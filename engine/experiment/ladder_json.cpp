#include "engine/experiment/ladder_json.h"

#include <regex>

namespace warpdial {
namespace {

constexpr size_t kMostRungs = 32;
constexpr size_t kMostRungLaunches = 16;

LaunchSpec readLaunchSpec(const Field& field) {
  LaunchSpec spec;
  spec.kernel = field["kernel"].text();
  spec.when = field.expression("when", "1");
  if (const auto block = field.find("block")) spec.block = readExtents(*block);
  if (const auto grid = field.find("grid")) spec.grid = readExtents(*grid);
  if (const auto bytes = field.find("shared_bytes")) spec.sharedBytes = bytes->expression();
  for (const auto& [parameter, argument] : field.members("passes")) spec.passes[parameter] = argument.text();
  return spec;
}

/// "sm_80" is that GPU or a later one, and "sm_90a" only that one.
void readArchitecture(const Field& field, Rung& rung) {
  static const std::regex kForm("sm_([1-9][0-9]{1,2})(a?)");
  const std::string text = field.text();
  std::smatch parts;
  if (text.size() > 8 || !std::regex_match(text, parts, kForm)) field.reject("a name such as sm_80 or sm_90a");
  rung.leastArchitecture = std::stoi(parts[1]);
  rung.isArchSpecific = parts.length(2) > 0;
}

Rung readRung(const KernelFolder& folder, const Field& root, const Manifest& top, const Field& field) {
  // A rung takes what it does not say from the top of the manifest.
  const auto inherited = [&](std::string_view key) {
    if (auto own = field.find(key)) return own;
    return root.find(key);
  };
  Rung rung;
  rung.source = folder.readSource(field["source"].text());
  rung.title = field.text("title", rung.source.name);
  rung.when = field.expression("when", "1");
  rung.isTuned = field.flag("tuned");
  rung.mayFault = field.flag("may_fault");
  if (const auto kernel = inherited("kernel")) rung.kernel = kernel->text();
  if (const auto general = inherited("general")) rung.general = folder.readSource(general->text());
  if (const auto count = inherited("dimensions")) rung.dimensions = static_cast<unsigned>(count->integer(1, 3));
  rung.needs = readRequirements(root, "needs");
  std::ranges::move(readRequirements(field, "needs"), std::back_inserter(rung.needs));
  if (const auto architecture = inherited("architecture")) readArchitecture(*architecture, rung);
  if (const auto block = field.find("block")) rung.block = block->extent();
  rung.fittedGrid = top.fittedGrid;
  if (const auto grid = field.find("grid")) rung.fittedGrid = readExtents(*grid);
  rung.sharedBytes = field.expression("shared_bytes", top.sharedBytes);
  rung.arguments = top.arguments;
  folder.readArguments(field, rung.arguments);
  if (const auto launches = inherited("launches")) {
    if (launches->items().size() > kMostRungLaunches)
      launches->reject(fmt::format("at most {} launches", kMostRungLaunches));
    std::ranges::transform(launches->items(), std::back_inserter(rung.launches), readLaunchSpec);
  }
  if (const auto shown = inherited("shown")) rung.shown = shown->expression();
  return rung;
}

}  // namespace

std::vector<Rung> readLadder(const KernelFolder& folder, const Field& root, const Manifest& top) {
  const std::vector<Field> fields = root.items("rungs");
  if (fields.size() > kMostRungs) root["rungs"].reject(fmt::format("at most {} rungs", kMostRungs));
  std::vector<Rung> ladder;
  ladder.reserve(fields.size());
  for (const Field& field : fields) ladder.push_back(readRung(folder, root, top, field));
  return ladder;
}

}  // namespace warpdial
