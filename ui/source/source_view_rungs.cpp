// Keeps the editor's text that of the rung that runs, and marks what it changed.
#include "ui/source/source_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

/// Enough for each short rung with the card of a finding, so that the spacing stays as the rungs change. 0 for any
/// other kernel.
int rowsWantedBy(const Manifest& manifest) {
  constexpr int kRowsOfCard = 4;
  if (manifest.ladder.empty()) return 0;
  size_t longest = 0;
  for (const Rung& rung : manifest.ladder) {
    if (!rung.isTuned) longest = std::max(longest, linesOf(rung.source.text).size());
  }
  return static_cast<int>(std::min<size_t>(longest, source::kMostLinesOfSlide)) + 1 + kRowsOfCard;
}

}  // namespace

void SourceView::followPlan(const Plan& plan) {
  const Program& program = plan.program();
  if (program.source != bytes()) {
    const bool isSameFile = result_ && result_->plan.manifest == plan.manifest && plan.manifest->folderFiles() &&
                            result_->plan.program().fileName == program.fileName;
    if (isSameFile && linesOf(program.source).size() == linesOf(bytes()).size()) {
      rewriteLines(program.source);
    } else {
      startText(program.source);
    }
  }
  if (lastRung_.manifest != plan.manifest) {
    lastRung_ = {.manifest = plan.manifest};
    setRungChange({});
    fitRows(rowsWantedBy(*plan.manifest));
  }
  // The general form is another program, in which nearly every line would be marked.
  const Rung* rung = rungOf(plan);
  if (rung == nullptr || runsGeneralForm(plan)) return;
  if (lastRung_.rung != nullptr && lastRung_.rung != rung) {
    setRungChange(RungChange::between(lastRung_.source, program.source, qs(lastRung_.rung->title)));
    needsFrame_ = needsFrame_ || !change_.isEmpty();
  }
  lastRung_.rung = rung;
  lastRung_.source = program.source;
}

std::set<int> SourceView::litLines() const {
  std::set<int> lit;
  const auto& axisLines = outlines_.outline().axisLines;
  if (const auto own = axisLines.find(axis_); own != axisLines.end()) lit = own->second;
  // The pointer is still on the control that has just changed the rung, and must not hide the marks of that.
  if (const auto ofRung = outlines_.rungLines().find(axis_); ofRung != outlines_.rungLines().end() && change_.isEmpty())
    lit.insert(ofRung->second.begin(), ofRung->second.end());
  return lit;
}

void SourceView::setRungChange(RungChange change) {
  if (change == change_) return;
  change_ = std::move(change);
  Q_EMIT rungChanged();
}

void SourceView::showRemovedLines(bool shows) {
  if (std::exchange(showsRemoved_, shows) == shows) return;
  present();
  if (!shows || change_.removed.empty()) return;
  std::set<int> places;
  for (const auto& [line, texts] : change_.removed) places.insert(line);
  unfold(places);
  const auto firstOfCode = places.lower_bound(change_.code.first);
  frame(1, *places.rbegin(), firstOfCode != places.end() ? *firstOfCode : *places.begin());
}

/// Where not all fits, a new line with a finding on it matters most, and otherwise the first of the changes.
void SourceView::frameRungChange(int line) {
  int first = change_.code.first;
  int last = change_.code.last;
  while (first < last && isFolded(first)) ++first;
  while (last > first && isFolded(last)) --last;
  const bool hasCard = std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.card.line == line; });
  frame(1, std::max(last, line), hasCard && change_.added.contains(line) ? line : first);
}

}  // namespace warpdial::ui
