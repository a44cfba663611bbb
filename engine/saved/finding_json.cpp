#include "engine/saved/finding_json.h"

#include "engine/saved/program_json.h"

namespace warpdial {
namespace {

int readLine(const Field& field) { return static_cast<int>(field.integer(0, INT32_MAX)); }

}  // namespace

Json savedFindingJson(const Finding& finding) {
  Json json{
      {"kind", finding.kindName()}, {"line", finding.line}, {"message", finding.message}, {"block", finding.block}};
  if (finding.otherLine != 0) json["other_line"] = finding.otherLine;
  if (!finding.moreLines.empty()) json["more_lines"] = finding.moreLines;
  if (!finding.threads.empty()) json["threads"] = finding.threads;
  if (finding.otherBlock) json["other_block"] = *finding.otherBlock;
  if (finding.space) json["space"] = kSpaceNames[*finding.space];
  if (const auto& barrier = finding.missingBarrier) {
    json["missing_barrier"] = {{"after", barrier->afterLine},
                               {"before", barrier->beforeLine},
                               {"next_pass", barrier->nextPass},
                               {"within_warp", barrier->withinWarp}};
  }
  if (finding.restsOnGuess) json["rests_on_guess"] = true;
  return json;
}

Finding readSavedFinding(const Field& field) {
  const auto* info = std::ranges::find(kFindingKinds, field["kind"].text(), &FindingKindInfo::name);
  if (info == kFindingKinds.end()) field["kind"].reject("a kind of finding");
  Finding finding{.kind = info->kind,
                  .line = readLine(field["line"]),
                  .message = readLabel(field["message"]),
                  .block = static_cast<uint64_t>(field["block"].integer(0)),
                  .restsOnGuess = field.flag("rests_on_guess")};
  if (const auto line = field.find("other_line")) finding.otherLine = readLine(*line);
  for (const Field& line : field.items("more_lines")) finding.moreLines.push_back(readLine(line));
  for (const Field& thread : field.items("threads"))
    finding.threads.push_back(static_cast<unsigned>(thread.integer(0, UINT32_MAX)));
  if (const auto block = field.find("other_block")) finding.otherBlock = block->integer(0);
  if (const auto space = field.find("space")) finding.space = space->choice(kSpaceNames);
  if (const auto barrier = field.find("missing_barrier")) {
    finding.missingBarrier = {.afterLine = readLine((*barrier)["after"]),
                              .beforeLine = readLine((*barrier)["before"]),
                              .nextPass = barrier->flag("next_pass"),
                              .withinWarp = barrier->flag("within_warp")};
  }
  return finding;
}

}  // namespace warpdial
