#include "ui/views/lesson_text.h"

#include <QTextBlock>

#include "engine/base/error.h"
#include "engine/experiment/lesson_steps.h"
#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/theme.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {
namespace {

/// Markdown has no colours, so a figure is written as a link to this, and then restyled.
constexpr const char* kFigureAddress = "figure:";

}  // namespace

LessonText::LessonText(ExperimentModel& experiment, DebugModel* debug) : experiment_(&experiment), debug_(debug) {
  setFrameShape(NoFrame);
  setOpenLinks(false);
  document()->setIndentWidth(18);
  connect(this, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { follow((url.scheme() + ':' + url.path()).toStdString()); });
}

void LessonText::setKernel(const std::shared_ptr<const Manifest>& kernel) {
  kernel_ = kernel;
  figures_ = {};
  try {
    if (!kernel->lesson.empty()) figures_ = lessonFigures(*kernel);
  } catch (const Error&) {
    figures_ = {};  // The faulty link says what is wrong when it is followed.
  }
}

void LessonText::write(std::string markdown) {
  markdown_ = std::move(markdown);
  layOut();
}

void LessonText::follow(const std::string& address) {
  // The lesson on screen may still be that of the last kernel.
  if (kernel_ != experiment_->settings().manifest()) return;
  const std::string target = address.substr(address.find(':') + 1);
  if (address.starts_with(kViewScheme) && View::find(target)) Q_EMIT viewWanted(target);
  if (!address.starts_with(kLessonScheme) && !address.starts_with(kStepScheme)) return;
  attempt(this, "Not set", [&] {
    const LessonLink link = parseLessonLink(*kernel_, target);
    experiment_->settings().apply(link.settings, link.axis.knob.id);
    if (address.starts_with(kStepScheme)) debug_->setOn(true);
  });
}

/// A link keeps the colour that it was written in, so a new palette needs the text written again.
void LessonText::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) layOut();
}

void LessonText::layOut() {
  const std::string text = replaceLinks(markdown_, [this](const WrittenLink& link) {
    std::string written = fmt::format("[{}](<{}>)", link.text, link.address());
    const auto figure = figures_.byTarget.find(link.target);
    if (link.scheme != kLessonScheme || figure == figures_.byTarget.end()) return written;
    return fmt::format("{} [({})]({})", written, replaceAll(figure->second, " ", "\u00a0"), kFigureAddress);
  });
  document()->setMarkdown(
      qs(text), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) | QTextDocument::MarkdownNoHTML);
  colourLinks();
  moveCursor(QTextCursor::Start);
}

/// What sets the controls has the accent. A link that only shows a view is just underlined.
void LessonText::colourLinks() {
  const Theme& theme = themeOf(*this);
  std::vector<QTextLayout::FormatRange> links;
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    for (QTextLayout::FormatRange range : block.textFormats()) {
      range.start += block.position();
      if (!range.format.anchorHref().isEmpty()) links.push_back(range);
    }
  }
  for (auto& [start, length, format] : links) {
    format.setForeground(theme.accent);
    format.setFontUnderline(false);
    format.setFontWeight(QFont::Medium);
    if (format.anchorHref() == kFigureAddress) {
      format = QTextCharFormat();
      format.setForeground(theme.muted);
    } else if (format.anchorHref().startsWith(qs(kViewScheme))) {
      format.setForeground(theme.ink);
      format.setFontWeight(QFont::Normal);
      format.setUnderlineStyle(QTextCharFormat::DotLine);
      format.setUnderlineColor(theme.muted);
    }
    QTextCursor cursor(document());
    cursor.setPosition(start);
    cursor.setPosition(start + length, QTextCursor::KeepAnchor);
    cursor.setCharFormat(format);
  }
}

}  // namespace warpdial::ui
