#include "ui/shell/glossary.h"

namespace warpdial::ui {
namespace {

struct Term {
  const char* name;
  const char* pattern;
  const char* meaning;
};

constexpr std::array<Term, 8> kTerms{{
    {.name = "Warp", .pattern = "warps?", .meaning = "32 threads of a block that run each instruction together."},
    {.name = "Lane", .pattern = "lanes?", .meaning = "One thread's place in its warp, from 0 to 31."},
    {.name = "Bank",
     .pattern = "banks?",
     .meaning = "One of the 32 slices of shared memory. Neighbouring 4-byte words lie in neighbouring banks, and a "
                "bank serves one word at a time."},
    {.name = "Wavefront",
     .pattern = "wavefronts?",
     .meaning =
         "One pass of a warp's request through shared memory. Lanes that want different words of one bank need a pass "
         "each: that is a bank conflict."},
    {.name = "Sector",
     .pattern = "sectors?",
     .meaning = "32 aligned bytes: the least that global memory moves. A request pays for every sector that it "
                "touches, used or not."},
    {.name = "Coalesced",
     .pattern = "(un)?coalesce[sd]?",
     .meaning = "Of a warp's global access: its lanes use the whole of each sector that it moves."},
    {.name = "Occupancy",
     .pattern = "occupancy",
     .meaning =
         "The warps that an SM holds at once, as a share of the most that it could. More of them hide more waiting."},
    {.name = "SM",
     .pattern = "SMs?",
     .meaning = "A streaming multiprocessor: one of the GPU's cores. Each block runs on one."},
}};

QString definition(const Term& term) { return QString("<p><b>%1.</b> %2</p>").arg(term.name, term.meaning); }

QString wordAt(const QTextEdit& pane, QPoint place) {
  QTextCursor cursor = pane.cursorForPosition(place);
  if ((pane.cursorRect(cursor).center() - place).manhattanLength() > 2 * pane.fontMetrics().height()) return {};
  cursor.select(QTextCursor::WordUnderCursor);
  return cursor.selectedText();
}

}  // namespace

QString glossaryTip(const QString& text) {
  QString html;
  for (const Term& term : kTerms) {
    if (text.contains(
            QRegularExpression(QString("\\b%1\\b").arg(term.pattern), QRegularExpression::CaseInsensitiveOption)))
      html += definition(term);
  }
  return html;
}

QString wholeGlossary() {
  QString html;
  for (const Term& term : kTerms) html += definition(term);
  return html;
}

GlossaryOnHover::GlossaryOnHover(QWidget* window) : QObject(window), window_(window) { qApp->installEventFilter(this); }

bool GlossaryOnHover::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::ToolTip) return false;
  auto* widget = qobject_cast<QWidget*>(watched);
  if (widget == nullptr || (widget->window() != window_ && widget->window()->parentWidget() != window_)) return false;
  const auto* help = static_cast<QHelpEvent*>(event);
  QString words = widget->toolTip();
  if (const auto* label = qobject_cast<QLabel*>(widget)) words += ' ' + label->text().remove('&');
  if (const auto* pane = qobject_cast<QTextEdit*>(widget->parentWidget())) words = wordAt(*pane, help->pos());
  const QString terms = glossaryTip(words);
  if (terms.isEmpty()) return false;
  QToolTip::showText(help->globalPos(), "<qt>" + widget->toolTip() + terms + "</qt>", widget);
  return true;
}

}  // namespace warpdial::ui
