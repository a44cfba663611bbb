#include "ui/share/code_excerpt.h"

#include "engine/debug/step_frame.h"
#include "engine/source/tokens.h"
#include "ui/model/qt_text.h"
#include "ui/views/split_view.h"

namespace warpdial::ui {
namespace {

constexpr int kExcerptReach = 60;  ///< Lines on each side of the cited one.
constexpr int kExcerptPadding = 5;
constexpr int kExcerptRow = 17;
constexpr int kLargestCode = 12;
constexpr int kSmallestCode = 9;

int citedLineOf(View view, const Scene& scene) {
  const AccessSummary* access = (scene.*focusRuleOf(view))().access;
  if (access != nullptr && !view.needsStep()) return access->site.line;
  if (const auto line = scene.chosenLine()) return *line;
  if (scene.step && !scene.step->timeline->steps.empty()) return scene.step->timeline->steps.back().line;
  return 0;
}

std::string_view tracedSourceOf(const Plan& plan) {
  const Program& program = plan.program();
  if (plan.kernel->header.empty()) return program.source;
  const auto header = program.headers.find(plan.kernel->header);
  if (header == program.headers.end()) return {};
  return header->second;
}

bool isCppKeyword(const source::Token& token) {
  return token.isOneOf({"auto", "bool",   "break",  "case",     "char",     "const",    "constexpr", "continue",
                        "do",   "double", "else",   "extern",   "false",    "float",    "for",       "if",
                        "int",  "long",   "return", "short",    "size_t",   "static",   "struct",    "switch",
                        "true", "void",   "while",  "template", "typename", "unsigned", "volatile"});
}

bool isCudaName(const source::Token& token) {
  return token.isName() &&
         (token.text.starts_with("__") || token.isOneOf({"threadIdx", "blockIdx", "blockDim", "gridDim"}));
}

qsizetype indentOf(const QString& text) {
  return std::ranges::find_if(text, [](QChar letter) { return letter != ' '; }) - text.begin();
}

}  // namespace

QString CodeExcerpt::Line::text() const {
  QString whole;
  for (const Run& run : runs) whole += run.text;
  return whole;
}

std::optional<CodeExcerpt> CodeExcerpt::of(View view, const Scene& scene) {
  const Plan& plan = scene.result->plan;
  if (!plan.manifest->launchesKernel() || plan.program().language == Language::Cubin) return std::nullopt;
  CodeExcerpt excerpt;
  excerpt.cited_ = citedLineOf(view, scene);
  excerpt.readLines(tracedSourceOf(plan), plan.program().language == Language::Cuda);
  if (std::ranges::count(excerpt.lines_, excerpt.cited_, &Line::number) == 0) return std::nullopt;
  if (!scene.step) return excerpt;
  for (Line& line : excerpt.lines_) {
    const auto note = scene.step->lineNotes.find(line.number);
    if (note != scene.step->lineNotes.end()) line.note = qs(note->second);
  }
  return excerpt;
}

void CodeExcerpt::readLines(std::string_view source, bool isCuda) {
  // What no token covers is white space or a comment.
  std::vector<Ink> inks(source.size(), isCuda ? Ink::Comment : Ink::Plain);
  if (isCuda) {
    for (const source::Token& token : source::tokenise(source)) {
      Ink ink = Ink::Plain;
      if (isCppKeyword(token)) ink = Ink::Keyword;
      if (isCudaName(token)) ink = Ink::Cuda;
      std::fill(inks.begin() + token.from, inks.begin() + std::min<ptrdiff_t>(token.to, std::ssize(inks)), ink);
    }
  }
  int number = 0;
  for (const std::string_view text : linesOf(source)) {
    if (std::abs(++number - cited_) > kExcerptReach) continue;
    const auto inksOfLine = std::span(inks).subspan(text.data() - source.data());
    const size_t length = text.find_last_not_of(" \t\r\n") + 1;
    Line& line = lines_.emplace_back(Line{.number = number});
    for (size_t start = 0, end = 0; start < length; start = end) {
      while (end < length && inksOfLine[end] == inksOfLine[start]) ++end;
      line.runs.push_back(
          {.text = qs(text.substr(start, end - start)).replace('\t', "    "), .ink = inksOfLine[start]});
    }
  }
}

int CodeExcerpt::heightFor(int lines) { return lines * kExcerptRow + 2 * kExcerptPadding; }

/// What leads up to a line says more of it than what follows, so two thirds of the others come before it.
std::span<const CodeExcerpt::Line> CodeExcerpt::linesAroundCited(int most) const {
  const int all = static_cast<int>(lines_.size());
  const int count = std::clamp(most, 1, all);
  const int cited = cited_ - lines_.front().number;
  return std::span(lines_).subspan(std::clamp(cited - 2 * (count - 1) / 3, 0, all - count), count);
}

void CodeExcerpt::paint(QCPPainter& painter, QRect box, const Theme& theme) const {
  const auto lines = linesAroundCited((box.height() - 2 * kExcerptPadding) / kExcerptRow);
  box.setHeight(heightFor(static_cast<int>(lines.size())));
  painter.setAntialiasing(true);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.desk);
  painter.drawRoundedRect(box, 6, 6);
  painter.setAntialiasing(false);

  // In letters: the indent that all the lines share is left out.
  qsizetype indent = INT_MAX;
  qsizetype longest = 1;
  for (const Line& line : lines) {
    if (line.runs.empty()) continue;
    indent = std::min(indent, indentOf(line.text()));
    longest = std::max(longest, line.text().size() + (line.note.isEmpty() ? 0 : line.note.size() + 2));
  }
  const qsizetype margin = QString::number(lines.back().number).size() + 1;
  Lettering lettering;
  TextStyle style{.pixels = kLargestCode, .isCode = true};
  const auto letterWidth = [&] { return lettering.width("0000000000", style) / 10; };
  const auto columns = [&] { return qFloor((box.width() - 3 * kExcerptPadding) / letterWidth()) - margin; };
  while (style.pixels > kSmallestCode && columns() < longest - indent) --style.pixels;

  const std::array colours{theme.ink, theme.accent, theme.purple, theme.muted};
  int top = box.top() + kExcerptPadding;
  for (const Line& line : lines) {
    const auto write = [&](qsizetype column, const QString& text, const QColor& colour) {
      const QPointF start(box.left() + 1.5 * kExcerptPadding + static_cast<double>(margin + column) * letterWidth(),
                          top + kExcerptRow / 2.0);
      lettering.draw(painter, start, text, style, colour);
    };
    if (line.number == cited_) {
      painter.fillRect(QRect(box.left(), top, box.width(), kExcerptRow), theme.faded(theme.accent, 0.16));
      painter.fillRect(QRect(box.left(), top, 2, kExcerptRow), theme.accent);
    }
    const QString number = QString::number(line.number);
    write(-1 - number.size(), number, theme.muted);
    // A value is shown only whole, and gives way to the code.
    const qsizetype length = line.text().size() - indent;
    if (length + 2 + line.note.size() <= columns()) write(columns() - line.note.size(), line.note, theme.accent);
    const qsizetype end = length > columns() ? columns() - 1 : length;
    if (end < length) write(end, "…", theme.muted);
    qsizetype column = -indent;
    for (const Run& run : line.runs) {
      const qsizetype skipped = std::max(indentOf(run.text), -column);
      const qsizetype kept = std::max<qsizetype>(0, end - column - skipped);
      write(column + skipped, run.text.mid(skipped, kept), colours[static_cast<size_t>(run.ink)]);
      column += run.text.size();
    }
    top += kExcerptRow;
  }
}

}  // namespace warpdial::ui
