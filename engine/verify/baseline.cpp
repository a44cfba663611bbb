#include "engine/verify/baseline.h"

#include <cctype>
#include <charconv>
#include <numeric>

#include "engine/base/encoding.h"

namespace warpdial {
namespace {

constexpr double kLargestCount = 1e20;
/// Blocks at the edge of the data cost less than the others, and another launch has another share of them.
constexpr double kMarginAcrossLaunches = 1.25;
/// A warp with few active lanes still has an ideal of one wavefront, so their share moves a conflict's multiple more.
constexpr double kMarginAtSameDegree = 1.9;

struct ReportedAccess {
  int64_t line = 0;
  std::string space{};
  std::string operation{};
  std::string buffer{};
  double cost = 0;
  double idealCost = 0;
};

ReportedAccess readAccess(const Field& field) {
  ReportedAccess access;
  access.line = field["line"].integer();
  access.space = field["space"].text();
  access.operation = field["op"].text();
  access.buffer = field.text("buffer", "");
  for (const std::string unit : {"wavefronts", "sectors", "reads"}) {
    const auto cost = field.find(unit);
    if (!cost) continue;
    access.cost = cost->number(0, kLargestCount);
    access.idealCost = field["ideal_" + unit].number(0, kLargestCount);
  }
  return access;
}

bool isInName(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Where the message first has `phrase`, and not as part of a longer name.
size_t findPhrase(const std::string& message, const std::string& phrase) {
  for (size_t at = 0; (at = message.find(phrase, at)) != std::string::npos; ++at) {
    const bool startsName = at == 0 || !isInName(message[at - 1]);
    const bool endsName = !isInName(phrase.back()) || !isInName(message[at + phrase.size()]);
    if (startsName && endsName) return at;
  }
  return std::string::npos;
}

/// A fault's message has "tile[32]" or "byte 128 of tile".
std::string bufferNamedIn(const std::string& message, const std::set<std::string>& names) {
  std::string found;
  size_t first = std::string::npos;
  for (const std::string& name : names) {
    const size_t at = std::min(findPhrase(message, name + '['), findPhrase(message, "of " + name));
    if (at >= first) continue;
    first = at;
    found = name;
  }
  return found;
}

bool isAboutCost(const std::string& kind) {
  return kind == "bank-conflict" || kind == "uncoalesced" || kind == "serialised";
}

/// 32 for "has 32-way bank conflicts".
double degreeIn(const std::string& message) {
  const size_t end = message.find("-way");
  if (end == std::string::npos) return 0;
  double degree = 0;
  std::from_chars(message.data() + (message.rfind(' ', end) + 1), message.data() + end, degree);
  return degree;
}

/// Of the costly accesses on the finding's lines, those that it names, as in "store to tile".
void addCost(ReportedFinding& finding, std::vector<ReportedAccess> accesses) {
  std::erase_if(accesses, [&](const ReportedAccess& access) {
    return access.cost <= access.idealCost || (access.space == "shared") != (finding.kind == "bank-conflict");
  });
  const auto isNamed = [&](const ReportedAccess& access) {
    return std::ranges::any_of(std::array{"of", "to", "on"}, [&](const char* preposition) {
      const std::string phrase = fmt::format("{} {} {}", access.operation, preposition, access.buffer);
      return findPhrase(finding.message, phrase) != std::string::npos;
    });
  };
  if (std::ranges::any_of(accesses, isNamed)) std::erase_if(accesses, std::not_fn(isNamed));
  for (const ReportedAccess& access : accesses) {
    finding.cost += access.cost;
    finding.idealCost += access.idealCost;
  }
  if (accesses.empty()) return;
  finding.buffer = accesses.front().buffer;
  finding.operation = accesses.front().operation;
}

ReportedFinding readFinding(const Field& field, std::vector<ReportedAccess> accesses) {
  ReportedFinding finding;
  finding.kind = field["kind"].text();
  finding.isError = field["severity"].text() == "error";
  finding.message = field["message"].text();
  for (const Field& line : field["lines"].items()) finding.lines.push_back(line.integer());
  std::erase_if(accesses,
                [&](const ReportedAccess& access) { return std::ranges::count(finding.lines, access.line) == 0; });
  if (isAboutCost(finding.kind)) {
    finding.degree = degreeIn(finding.message);
    addCost(finding, accesses);
    return finding;
  }
  std::set<std::string> names;
  for (const ReportedAccess& access : accesses) names.insert(access.buffer);
  names.erase("");
  finding.buffer = bufferNamedIn(finding.message, names);
  return finding;
}

double ratioOf(const ReportedFinding& finding) { return finding.cost / std::max(finding.idealCost, 1.0); }

std::string withoutDigits(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return text;
}

/// Gives each of the present findings an old one of its own that is at least as bad.
class Matcher {
 public:
  Matcher(const ReportedResult& old, const ReportedResult& now)
      : old_(old),
        now_(now),
        isSameLaunch_(old.settings == now.settings && old.tracedBlocks == now.tracedBlocks),
        changes_(now.findings.size(), Change::New),
        taken_(old.findings.size(), false) {}

  std::vector<Change> run() {
    // The closest likenesses go first, so that of two findings on one array it is the added one that is called new.
    pairWhere(Change::Old, [&](const ReportedFinding& before, const ReportedFinding& after) {
      return covers(before, after) && before.lines == after.lines && before.message == after.message;
    });
    pairWhere(Change::Old, [&](const ReportedFinding& before, const ReportedFinding& after) {
      return covers(before, after) && before.message == after.message;
    });
    pairWhere(Change::Old, [&](const ReportedFinding& before, const ReportedFinding& after) {
      return covers(before, after) && withoutDigits(before.message) == withoutDigits(after.message);
    });
    pairWhere(Change::Old,
              [&](const ReportedFinding& before, const ReportedFinding& after) { return covers(before, after); });
    pairWhere(Change::Worse, [](const ReportedFinding& /*before*/, const ReportedFinding& /*after*/) { return true; });
    return changes_;
  }

 private:
  /// Indices, with the lowest multiple of the ideal first.
  static std::vector<size_t> byRatio(const std::vector<ReportedFinding>& findings) {
    std::vector<size_t> order(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t index) { return ratioOf(findings[index]); });
    return order;
  }

  void pairWhere(Change change, auto suits) {
    const std::vector<size_t> candidates = byRatio(old_.findings);
    for (const size_t index : byRatio(now_.findings)) {
      if (changes_[index] != Change::New) continue;
      const ReportedFinding& after = now_.findings[index];
      const auto match = std::ranges::find_if(candidates, [&](size_t candidate) {
        const ReportedFinding& before = old_.findings[candidate];
        return !taken_[candidate] && isSameFault(before, after) && suits(before, after);
      });
      if (match == candidates.end()) continue;
      taken_[*match] = true;
      changes_[index] = change;
    }
  }

  bool isSameFault(const ReportedFinding& before, const ReportedFinding& after) const {
    if (before.kind != after.kind || before.operation != after.operation) return false;
    if (before.buffer == after.buffer || before.buffer.empty() || after.buffer.empty()) return true;
    // The array may have been renamed.
    return old_.kernel == now_.kernel && !now_.buffers.contains(before.buffer) && !old_.buffers.contains(after.buffer);
  }

  bool covers(const ReportedFinding& before, const ReportedFinding& after) const {
    if ((after.isError && !before.isError) || after.localBytes > before.localBytes) return false;
    // Findings with one cause are merged, so a fault can spread and still be one finding.
    if (after.lines.size() > before.lines.size() && linesLike(after, now_) > linesLike(before, old_)) return false;
    double margin = kMarginAcrossLaunches;
    if (after.degree > 0 && after.degree <= before.degree) margin = kMarginAtSameDegree;
    if (!isSameLaunch_) return ratioOf(after) <= margin * ratioOf(before);
    return ratioOf(after) <= ratioOf(before) && after.cost - after.idealCost <= before.cost - before.idealCost;
  }

  /// How many lines have a finding of that kind on that array.
  static size_t linesLike(const ReportedFinding& finding, const ReportedResult& result) {
    std::set<int64_t> lines;
    for (const ReportedFinding& other : result.findings) {
      if (other.kind == finding.kind && other.buffer == finding.buffer)
        lines.insert(other.lines.begin(), other.lines.end());
    }
    return lines.size();
  }

  const ReportedResult& old_;
  const ReportedResult& now_;
  bool isSameLaunch_;
  std::vector<Change> changes_;
  std::vector<bool> taken_;
};

std::string settingOf(const ReportedResult& result, const std::string& name) {
  const auto found = result.settings.find(name);
  if (found != result.settings.end()) return found->second;
  if (name == "kernel") return result.kernel;
  return "";
}

}  // namespace

ReportedResult readReportedResult(const Field& result) {
  ReportedResult reported;
  reported.kernel = result["kernel"].text();
  for (const auto& [name, value] : result.members("knobs")) reported.settings[name] = value.expression();
  for (const auto& [name, value] : result.members("values")) reported.swept.push_back(name);
  const Dim3 grid = result["launch"]["grid"].extent();
  const Dim3 block = result["launch"]["block"].extent();
  for (unsigned axis = 0; axis < 3; ++axis) {
    reported.settings[fmt::format("grid.{}", kAxisNames[axis])] = std::to_string(grid[axis]);
    reported.settings[fmt::format("block.{}", kAxisNames[axis])] = std::to_string(block[axis]);
  }
  reported.blocks = static_cast<double>(grid.count());
  reported.tracedBlocks = result["traced_blocks"].number(0, kLargestCount);
  std::vector<ReportedAccess> accesses;
  for (const Field& access : result["accesses"].items())
    reported.buffers.insert(accesses.emplace_back(readAccess(access)).buffer);
  reported.buffers.erase("");
  for (const Field& field : result["findings"].items()) {
    ReportedFinding& finding = reported.findings.emplace_back(readFinding(field, accesses));
    if (finding.kind != "local-memory") continue;
    for (const char* key : {"stack_bytes", "spill_bytes"})
      finding.localBytes += result["resources"][key].number(0, kLargestCount);
  }
  return reported;
}

std::vector<ReportedResult> parseBaseline(std::string_view bytes, std::string_view fileName) {
  const Json json = parseJson(decodeText(bytes), fileName);
  const Field root(json, fileName);
  if (!json.is_object() || (!root.find("findings") && !root.find("points")))
    fail("{} has no findings: a baseline is what trace, run or sweep prints with --json", fileName);
  if (const int64_t format = root["format"].integer(); format != 1)
    fail("{} has format {}, and this version reads only format 1", fileName, format);
  if (root.find("findings")) return {readReportedResult(root)};
  std::vector<ReportedResult> results;
  for (const Field& point : root.items("points")) {
    if (point.find("launch")) results.push_back(readReportedResult(point));  // A refused point has no analyses.
  }
  if (results.empty()) fail("{} is a sweep in which no point was traced", fileName);
  return results;
}

const ReportedResult* findInBaseline(const std::vector<ReportedResult>& baseline, const ReportedResult& now) {
  for (const ReportedResult& old : baseline) {
    const auto agrees = [&](const std::string& name) { return settingOf(old, name) == settingOf(now, name); };
    if (std::ranges::all_of(old.swept, agrees)) return &old;
  }
  return nullptr;
}

std::vector<Change> changesSince(const ReportedResult& old, const ReportedResult& now) {
  return Matcher(old, now).run();
}

}  // namespace warpdial
