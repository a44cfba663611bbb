#include "ui/files/run_output.h"

#include <QApplication>
#include <QRegularExpression>
#include <QScrollBar>

#include "engine/platform/files.h"
#include "ui/model/qt_text.h"
#include "ui/model/run_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

// From each end. During a run the text is written anew several times a second.
constexpr size_t kLinesDuringRun = 50;
constexpr size_t kLinesAfterRun = 2000;

/// Without the codes that colour a terminal's text.
QString withoutTerminalCodes(std::string_view text) {
  static const QRegularExpression code(R"(\x1b\[[0-9;?]*[A-Za-z])");
  return qs(text).remove(code);
}

}  // namespace

RunOutput::RunOutput(const ProgramModel& program) : program_(&program) {
  setObjectName("run-output");
  setAccessibleName("The program's output");
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  // As in a terminal, the end stays in sight, unless the user has scrolled away from it.
  QScrollBar* bar = verticalScrollBar();
  connect(bar, &QScrollBar::actionTriggered, this,
          [this, bar] { followsEnd_ = bar->sliderPosition() == bar->maximum(); });
  connect(
      bar, &QScrollBar::rangeChanged, this,
      [this, bar] {
        if (followsEnd_ && !hasFocus()) bar->setValue(bar->maximum());
      },
      Qt::QueuedConnection);
}

void RunOutput::showRun() {
  const auto& run = program_->run();
  const size_t lines = program_->isRunning() ? kLinesDuringRun : kLinesAfterRun;
  if (program_->isRunning() && program_->progress()->building) followsEnd_ = true;
  std::string output;
  std::string errorOutput;
  if (run) {
    output = excerptOf(run->output, lines);
    errorOutput = excerptOf(run->errorOutput, lines);
    if (run->droppedOutputBytes > 0)
      errorOutput += fmt::format("\n[{} more were printed, and not kept]", formatBytes(run->droppedOutputBytes));
  }
  setPlaceholderText(program_->isRunning() ? "Nothing has been printed yet." : "The program printed nothing.");
  if (output == output_ && errorOutput == errorOutput_) return;
  output_ = std::move(output);
  errorOutput_ = std::move(errorOutput);

  const int place = verticalScrollBar()->value();

  clear();
  document()->setDefaultFont(fontOf(TextSize::Code));
  QTextCursor cursor(document());
  cursor.beginEditBlock();
  cursor.insertText(withoutTerminalCodes(output_), QTextCharFormat());
  if (!errorOutput_.empty()) {
    QTextCharFormat red;
    red.setForeground(themeOf(*this).bad);
    if (!cursor.atBlockStart()) cursor.insertBlock();
    cursor.insertText(withoutTerminalCodes(errorOutput_), red);
  }
  if (cursor.atBlockStart()) cursor.deletePreviousChar();
  cursor.endEditBlock();
  verticalScrollBar()->setValue(followsEnd_ ? verticalScrollBar()->maximum() : place);
}

void RunOutput::askAndSave() {
  const auto run = program_->run();
  if (!run) return;
  const std::string name = std::filesystem::path(run->name).stem().string() + "-output";
  const std::string path = askForNewFile(this, "Save the output", {"Text (*.txt)"}, qs(name));
  if (!path.empty()) attempt(this, "Not saved", [&] { writeFile(path, run->output + run->errorOutput); });
}

void RunOutput::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() != QEvent::PaletteChange && event->type() != QEvent::FontChange) return;
  output_.clear();
  errorOutput_.clear();
  clear();
  showRun();
}

}  // namespace warpdial::ui
