#include "ui/views/access_words.h"

#include <fmt/core.h>

#include <set>

#include "engine/source/tokens.h"

namespace warpdial::ui {
namespace {

constexpr size_t kLongestWrittenAccess = 30;

std::string_view sourceLineOf(const Plan& plan, int line) {
  const Program& program = plan.program();
  std::string_view text = program.source;
  if (const auto header = program.headers.find(plan.kernel->header); header != program.headers.end())
    text = header->second;
  for (int skipped = 1; skipped < line; ++skipped) {
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

/// Whether the element that is spelled by the tokens from `first` up to `end` undergoes that operation.
bool undergoes(source::Tokens tokens, size_t first, size_t end, Operation operation) {
  while (tokens[end] == ".") end += 2;
  const bool isAssigned = tokens[end] == "=";
  if (operation == Operation::Load) return !isAssigned;
  if (operation == Operation::Atomic) return first > 0 && tokens[first - 1] == "&";
  return isAssigned || tokens[end].isOneOf({"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", "++", "--"});
}

}  // namespace

NamedArray arrayOf(const Result& result, const Site& site) {
  NamedArray array = ArrayNames(result.plan.job(), result.trace.regions).ofRegion(site.region);
  if (array.extents.size() == 1 && array.extents[0] == 0 && array.elementBytes != 0)
    array.extents[0] = array.bounds.bytes / array.elementBytes;
  return array;
}

std::string elementAt(const Result& result, const Site& site, uint64_t address) {
  if (site.region == kNoRegion) return result.trace.describeAddress(site, address);
  return arrayOf(result, site).at(address);
}

std::string declarationOf(const NamedArray& array) {
  std::string text = array.name;
  for (const uint64_t extent : array.extents) text += fmt::format("[{}]", extent);
  return text;
}

std::string accessAsWritten(std::string_view line, const std::string& name, Operation operation) {
  const std::vector<source::Token> all = source::tokenise(line);
  const source::Tokens tokens(all);
  std::set<std::string_view> spellings;
  std::string abridged;
  for (size_t first = 0; first < tokens.size(); ++first) {
    if (!(tokens[first] == name) || (first > 0 && tokens[first - 1].isOneOf({".", "->"}))) continue;
    size_t end = first + 1;
    abridged = name;
    for (; tokens[end] == "["; end = tokens.closing(end) + 1) abridged += "[…]";
    if (end == first + 1 || end > tokens.size()) return name;
    if (undergoes(tokens, first, end, operation))
      spellings.insert(line.substr(tokens[first].from, tokens[end - 1].to - tokens[first].from));
  }
  if (spellings.size() != 1) return name;
  if (spellings.begin()->size() > kLongestWrittenAccess) return abridged;
  return std::string(*spellings.begin());
}

std::string describeAccess(const Result& result, const AccessSummary& access) {
  constexpr Names<Operation, 3> kVerbs{{"reads", "writes", "atomically updates"}};
  const Site& site = access.site;
  if (access.buffer.empty()) return fmt::format("{} {} memory", kVerbs[site.operation], kSpaceNames[site.space]);
  std::string what = accessAsWritten(sourceLineOf(result.plan, site.line), access.buffer, site.operation);
  // A bare name would read as a word of the sentence, as in "reads in".
  if (what == access.buffer && site.region != kNoRegion) {
    for (size_t left = arrayOf(result, site).extents.size(); left > 0; --left) what += "[…]";
  }
  return fmt::format("{} {}", kVerbs[site.operation], what);
}

std::string describeRequest(const Result& result, const Focus& focus) {
  std::string text =
      fmt::format("Line {}, warp {} {}", focus.access->site.line, focus.warp, describeAccess(result, *focus.access));
  if (focus.iteration() > 0) text += fmt::format(", iteration {}", focus.iteration());
  return text;
}

std::string stepCaveat(const Scene& scene, const Focus& focus) {
  const auto isOfWarp = [&](const KeptRequest& kept) { return kept.request.warp == focus.warp; };
  if (!scene.step || std::ranges::count_if(focus.access->kept, isOfWarp) < 2) return {};
  return " (its costliest request there, whatever the step)";
}

std::string whyAnotherLine(const Scene& scene, const Focus& focus, std::string_view kind) {
  if (focus.access == nullptr) return {};
  const int shown = focus.access->site.line;
  const std::optional<int> chosen = scene.chosenLine();
  const int selected = chosen.value_or(scene.focus().access->site.line);
  if (selected == shown) return {};
  const Space space = focus.access->site.space;
  const bool hasCheaperOne = std::ranges::any_of(scene.result->trace.accesses, [&](const AccessSummary& access) {
    return access.site.line == selected && access.site.space == space;
  });
  if (!chosen && hasCheaperOne) return fmt::format("The costliest {} access: ", kind);
  return fmt::format("Line {} has no {} access. ", selected, kind);
}

std::string whyNoRequest(const Scene& scene, const Focus& focus, std::string_view kind) {
  return fmt::format("{}Warp {} of this block makes no {} on line {}.", whyAnotherLine(scene, focus, kind), focus.warp,
                     focus.access->describe(), focus.access->site.line);
}

}  // namespace warpdial::ui
