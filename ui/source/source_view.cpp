#include "ui/source/source_view.h"

#include <Qsci/qscilexer.h>

#include "engine/analysis/messages.h"
#include "engine/base/encoding.h"
#include "ui/model/qt_text.h"
#include "ui/shell/glossary.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr int kCostMargin = 1;

}  // namespace

SourceView::SourceView() : CodeView("Kernel source") {
  setMarginType(kCostMargin, TextMargin);
  setMarginWidth(kCostMargin, "merged ");
  setAnnotationDisplay(AnnotationBoxed);
}

void SourceView::restyle() {
  CodeView::restyle();
  styles_.clear();
  setMarginWidth(kCostMargin, "merged ");
  showBadges();
  showErrors(std::exchange(errors_, {}));
}

const QsciStyle& SourceView::styleOf(const QColor& paper, const QColor& ink) {
  // The lexer's own styles, and their inactive twins, end before this.
  constexpr int kFirstFree = 128;
  return styles_
      .try_emplace(paper.rgb(), kFirstFree + static_cast<int>(styles_.size()), "", ink, paper, lexer()->defaultFont())
      .first->second;
}

void SourceView::present(const Scene& scene) {
  const Scene old = std::exchange(scene_, scene);
  const bool isNew = old.result != scene.result;
  const Plan& plan = scene.result->plan;
  if (isNew) {
    if (isReadOnly() && !plan.manifest->isFile() && plan.program().source != contents()) {
      load(plan.program().source);
      selectedLine_ = 0;
    }
    current_ = showsTracedText();
  }
  if (isNew || old.check.report != scene.check.report) showBadges();
  const Focus focus = scene.focus();
  int line = 0;
  if (focus.access != nullptr) line = focus.access->site.line;
  if (scene.selection.step && !scene.steps().empty()) line = scene.steps()[scene.stepIndex()].line;
  if (scene.selection.line) line = *scene.selection.line;
  if (!current_) line = 0;
  std::vector<int> highlighted;
  if (line > 0) highlighted.push_back(line);
  highlight(highlighted);
  // The text must not move under someone who is typing.
  if (line != std::exchange(selectedLine_, line) && line > 0 && (isReadOnly() || !hasFocus())) bringIntoSight(line);
}

bool SourceView::showsTracedText() const {
  if (!scene_.result) return false;
  const Plan& plan = scene_.result->plan;
  return plan.kernel->header.empty() && plan.program().source == normaliseText(contents());
}

void SourceView::noteEdit() {
  if (std::exchange(current_, showsTracedText()) == current_) return;
  showBadges();
  highlight({});
}

void SourceView::forgetScene() {
  scene_ = {};
  noteEdit();
}

void SourceView::goToLine(int line) {
  setFocus();  // A result that comes later then leaves the text where it is.
  setCursorPosition(line - 1, 0);
  highlight({line});
  bringIntoSight(selectedLine_ = line);
}

void SourceView::showHostFindings(std::vector<Finding> findings) {
  if (findings.empty() && hostFindings_.empty()) return;
  hostFindings_ = std::move(findings);
  showBadges();
}

std::vector<const Finding*> SourceView::findingsInSight() const {
  std::vector<const Finding*> all;
  const auto addressOf = [](const Finding& finding) { return &finding; };
  std::ranges::transform(hostFindings_, std::back_inserter(all), addressOf);
  if (current_) std::ranges::transform(scene_.checked().findings, std::back_inserter(all), addressOf);
  std::ranges::stable_sort(all, {}, &Finding::severity);
  return all;
}

QString SourceView::badge(int line) const {
  for (const Finding* finding : findingsInSight()) {
    if (finding->severity() == Severity::Advice || std::ranges::count(finding->lines(), line) == 0) continue;
    if (!finding->isError()) return "warn";
    return finding->kind == FindingKind::Race ? "race" : "error";
  }
  if (!current_) return {};
  const TraceReport& trace = scene_.result->trace;
  const AccessSummary* worst = worstOnLine(trace, line);
  if (worst == nullptr && trace.mergedLines.contains(line)) return "merged";
  if (worst == nullptr) return "";
  if (worst->total.ideal == 0) return "tex";
  const bool merged = std::ranges::any_of(trace.accesses, [&](const AccessSummary& access) {
    return access.site.line == line && access.site.writtenBytes != 0;
  });
  QString text = qformat("{:.2g}×", worst->total.ratio());
  if (merged) text += " m";
  return text;
}

void SourceView::showBadges() {
  clearMarginText();
  std::set<int> marked;
  if (current_) {
    marked = scene_.result->trace.mergedLines;
    for (const AccessSummary& access : scene_.result->trace.accesses) marked.insert(access.site.line);
  }
  for (const Finding* finding : findingsInSight())
    std::ranges::copy(finding->lines(), std::inserter(marked, marked.end()));
  marked.erase(0);
  for (const int line : marked) {
    QString text = badge(line);
    if (text.isEmpty()) continue;
    QColor fill = themeOf(*this).rule;
    if (text == "race" || text == "error") fill = themeOf(*this).bad;
    if (text == "warn") fill = themeOf(*this).warning;
    // Each colour takes one of Scintilla's few styles, so the ratio is rounded to a quarter of a doubling.
    if (text.contains("×"))
      fill = themeOf(*this).ofCost(
          std::exp2(std::round(4 * std::log2(worstOnLine(scene_.result->trace, line)->total.ratio())) / 4));
    if (text.size() < 6) text.prepend(' ');
    setMarginText(line - 1, text, styleOf(fill, textOn(fill)));
  }
}

void SourceView::showErrors(const std::vector<Diagnostic>& errors) {
  constexpr size_t kMostErrors = 20;
  errors_ = errors;
  clearAnnotations();
  // Scintilla wraps the code, but not its annotations.
  const int room = viewport()->width() - marginWidth(0) - marginWidth(1) - marginWidth(2);
  const int columns = std::max(20, room / QFontMetrics(lexer()->font(0)).horizontalAdvance('0') - 6);
  const QRegularExpression row(qformat("(.{{1,{}}}|\\S+)(?:\\s+|$)", columns));
  std::map<int, QStringList> byLine;
  for (const Diagnostic& error : std::span(errors).first(std::min(errors.size(), kMostErrors))) {
    for (const QRegularExpressionMatch& match : row.globalMatch(qs(error.message)))
      byLine[std::clamp(error.line, 1, lines())] << match.captured(1);
  }
  for (const auto& [line, messages] : byLine)
    annotate(line - 1, messages.join('\n'), styleOf(themeOf(*this).badPaper, themeOf(*this).ink));
  if (errors.empty()) return;
  current_ = false;
  showBadges();
  highlight({});
  if (!hasFocus()) bringIntoSight(errors.front().line);
}

void SourceView::change(const std::string& code) {
  const std::string old = contents();
  const auto same = static_cast<size_t>(std::ranges::mismatch(old, code).in1 - old.begin());
  size_t tail = 0;
  while (same + tail < std::min(old.size(), code.size()) && old[old.size() - 1 - tail] == code[code.size() - 1 - tail])
    ++tail;
  const std::string middle = code.substr(same, code.size() - same - tail);
  beginUndoAction();
  SendScintilla(SCI_SETTARGETRANGE, same, static_cast<long>(old.size() - tail));
  SendScintilla(SCI_REPLACETARGET, middle.size(), middle.c_str());
  endUndoAction();
}

int SourceView::lineAtHeight(int y) const {
  return 1 + static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_POSITIONFROMPOINT, 0, long{y})));
}

QPoint SourceView::pixelOf(int line) const {
  const long position = SendScintilla(SCI_POSITIONFROMLINE, line - 1);
  return {static_cast<int>(SendScintilla(SCI_POINTXFROMPOSITION, 0, position)) + 4,
          static_cast<int>(SendScintilla(SCI_POINTYFROMPOSITION, 0, position)) + 4};
}

QString SourceView::costsOf(int line) const {
  std::vector<std::string> rows;
  for (const Finding* finding : findingsInSight()) {
    if (finding->severity() != Severity::Advice && std::ranges::count(finding->lines(), line) > 0)
      rows.push_back(fmt::format("{}: {}", kSeverityNames[finding->severity()], finding->message));
  }
  if (!current_) return plainTip(qs(join(rows, "\n")));
  const TraceReport& trace = scene_.result->trace;
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.line != line) continue;
    rows.push_back(fmt::format("{}: {}", access.describe(), describeCost(access)));
    if (access.site.writtenBytes != 0)
      rows.push_back(fmt::format("  ptxas made {}-byte accesses of the source's {}-byte ones", access.site.bytes,
                                 access.site.writtenBytes));
  }
  if (rows.empty() && trace.mergedLines.contains(line))
    rows.emplace_back("ptxas merged this line's accesses into another's");
  const QString text = qs(join(rows, "\n"));
  return plainTip(text) + glossaryTip(text);
}

void SourceView::resizeEvent(QResizeEvent* event) {
  CodeView::resizeEvent(event);
  if (selectedLine_ > 0 && !hasFocus()) bringIntoSight(selectedLine_);
}

void SourceView::mousePressEvent(QMouseEvent* event) {
  CodeView::mousePressEvent(event);
  if (!current_) return;
  const AccessSummary* worst = worstOnLine(scene_.result->trace, lineAtHeight(event->pos().y()));
  if (worst == nullptr) return;
  selectedLine_ = worst->site.line;
  Q_EMIT selected(scene_.choosing(*worst));
}

bool SourceView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), costsOf(lineAtHeight(help->y())), this);
  return true;
}

/// A file that is dropped here is for the window to open.
void SourceView::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) {
    event->ignore();
  } else {
    CodeView::dragEnterEvent(event);
  }
}

}  // namespace warpdial::ui
