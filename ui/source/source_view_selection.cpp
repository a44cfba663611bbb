// Which line is selected, which card is open, and what is kept in sight.
#include "ui/source/source_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

/// The best of each kind: "Swizzle" and "Pad by 1".
std::vector<Remedy> bestOfEachKind(std::vector<Remedy> remedies) {
  std::set<QString> verbs;
  std::erase_if(remedies, [&](const Remedy& remedy) { return !verbs.insert(remedy.label.section(' ', 0, 0)).second; });
  return remedies;
}

}  // namespace

int SourceView::lineOfSelection() const {
  if (placedLine_ > 0) return placedLine_;
  if (trace() == nullptr) return 0;
  const Scene& scene = experiment_->scene();
  if (scene.selection.step && !scene.steps().empty()) return scene.steps()[scene.stepIndex()].line;
  if (scene.selection.line) return *scene.selection.line;
  if (debug_->isOn()) return 0;
  const AccessSummary* access = scene.focus().access;
  return access != nullptr ? access->site.line : 0;
}

/// Advice is about speed, which stepping does not show.
bool SourceView::hasCard(const Entry& entry) const {
  return !debug_->isOn() || !entry.finding || entry.finding->severity() != Severity::Advice;
}

std::optional<size_t> SourceView::openEntry() const {
  const Selection& selection = experiment_->scene().selection;
  const bool isUsersChoice = placedLine_ > 0 || selection.line || selection.access;
  std::optional<size_t> open;
  int best = 0;
  for (const size_t index : entriesOfCards_) {
    const Entry& entry = entries_[index];
    const bool isOnLine = entry.card.line == selectedLine_ ||
                          (entry.finding && std::ranges::count(entry.finding->lines(), selectedLine_) > 0);
    const bool isAdvice = entry.finding && entry.finding->severity() == Severity::Advice;
    // In Step the room is for the code, until the user asks for a finding.
    int rank = debug_->isOn() && entry.finding ? 0 : 1;
    if (isOnLine && isAdvice) rank = 2;
    if (!isAdvice && rank > 0) rank = 3;
    if (isOnLine && isUsersChoice) rank = 4;
    if (chosenCard_ == std::pair(entry.card.line, entry.card.title) && (isOnLine || !entry.isOfKernel)) rank = 5;
    if (rank > best) std::tie(open, best) = std::pair(index, rank);
  }
  return open;
}

void SourceView::addStepMarks(LineMarks& marks) const {
  marks.isStepping = true;
  marks.breakpoints = debug_->breakpoints();
  marks.noteLengths = noteLengths_;
  if (trace() == nullptr) return;
  marks.presentLine = debug_->line();
  for (const auto& [line, note] : debug_->lineNotes()) marks.notes[line] = qs(note);
}

void SourceView::present() {
  if (isOutdated_ || (isTraced_ && result_ != experiment_->scene().result)) return;
  selectedLine_ = lineOfSelection();
  LineMarks marks{.badges = badges_};
  if (debug_->isOn()) addStepMarks(marks);
  const auto& axisLines = outlines_.outline().axisLines;
  if (const auto lit = axisLines.find(axis_); lit != axisLines.end() && isTraced_ && !debug_->isOn())
    marks.lit = lit->second;
  if (selectedLine_ > 0 && !debug_->isOn()) marks.tints[selectedLine_] = Tone::Muted;

  entriesOfCards_.clear();
  for (size_t index = 0; index < entries_.size(); ++index) {
    if (hasCard(entries_[index])) entriesOfCards_.push_back(index);
  }
  const std::optional<size_t> open = openEntry();
  std::vector<CardContent> cards;
  cards.reserve(entriesOfCards_.size());
  int openLine = 0;
  for (const size_t index : entriesOfCards_) {
    const Entry& entry = entries_[index];
    CardContent& card = cards.emplace_back(entry.card);
    if (index != open) continue;
    card.isOpen = true;
    marks.tints[openLine = card.line] = card.tone;
    if (!entry.finding || !entry.isOfKernel) continue;
    for (const int line : entry.finding->lines()) marks.tints[line] = card.tone;
    card.remedies = bestOfEachKind(remediesFor(*entry.finding, *experiment_));
    marks.barriers = missingBarriers(*entry.finding, *experiment_);
  }

  // The open card matters more than the pictures' line, unless the user has chosen that line.
  const Selection& selection = experiment_->scene().selection;
  const bool isChosen = placedLine_ > 0 || selection.line || selection.access || selection.step;
  const auto tint = marks.tints.find(selectedLine_);
  const bool isSelectedOpen = tint != marks.tints.end() && tint->second != Tone::Muted;
  int interesting = selectedLine_;
  if (openLine > 0 && (!isChosen || selectedLine_ == 0 || isSelectedOpen)) interesting = openLine;
  if (debug_->isOn() && errors_.empty()) interesting = marks.presentLine;
  decorate(std::move(marks), cards);
  keepInSight(interesting, isSelectedOpen ? openLine : 0);
}

void SourceView::keepInSight(int line, int cardLine) {
  if (isTraced_ && outlines_.isPending()) return;  // The folds may be about to change.
  if (debug_->isOn() && errors_.empty() && !debug_->isSettled() && (needsFrame_ || isSentToPlace_)) return;
  const bool isNewLine = std::exchange(interestingLine_, line) != line;
  const bool wasSent = std::exchange(isSentToPlace_, false);
  // The text must not move under someone who is typing.
  const bool mayMove = isReadOnly() || !hasFocus() || wasSent;
  const source::Outline& outline = outlines_.outline();
  if (isTraced_ && std::exchange(needsFrame_, false) && (mayMove || !isModified())) {
    LineRange around = outline.kernel;
    for (const LineRange code : outline.kernelCode) {
      if (code.contains(line)) around = code;
    }
    if (line == 0) line = around.first;
    if (line == 0) return;
    frame(around.contains(line) ? around.first : line - 3, std::max(line, cardLine));
    return bringIntoSight(line);
  }
  if (wasSent && cardLine > 0) bringIntoSight(cardLine);
  if (isNewLine && line > 0 && (mayMove || (debug_->isOn() && errors_.empty()))) bringIntoSight(line);
}

void SourceView::goToLine(int line) {
  setFocus();  // A result that comes later then leaves the text where it is.
  setCursorPosition(line - 1, 0);
  placedLine_ = line;
  needsFrame_ = false;
  present();
  bringIntoSight(line);
}

void SourceView::chooseLine(int line) {
  if (isOutdated_ || debug_->isOn()) return;
  const bool hasFinding = badges_.contains(line) ||
                          std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.card.line == line; });
  // A click on a comment or a declaration is only for the caret, and leaves the pictures as they are.
  const bool isOfKernel =
      trace() != nullptr && (outlines_.compiledLines().contains(line) || worstOnLine(*trace(), line));
  if (!isOfKernel && !hasFinding) return;
  placedLine_ = isOfKernel ? 0 : line;
  if (!isOfKernel) return present();
  const Scene& scene = experiment_->scene();
  Selection selection = scene.selection.cleared();
  if (const AccessSummary* worst = worstOnLine(*trace(), line)) selection = scene.choosing(*worst);
  selection.line = line;
  experiment_->results().select(selection);
}

void SourceView::chooseCard(size_t index) {
  if (isOutdated_ || index >= entriesOfCards_.size()) return;
  const Entry entry = entries_[entriesOfCards_[index]];
  chosenCard_ = {entry.card.line, entry.card.title};
  placedLine_ = entry.isOfKernel ? 0 : entry.card.line;
  if (entry.finding && entry.isOfKernel) debug_->goToFinding(*entry.finding);
  present();
}

}  // namespace warpdial::ui
