#include "ui/shell/glossary.h"

#include <map>

namespace warpdial::ui {
namespace {

constexpr size_t kMostTermsInTip = 4;

QString definition(const Term& term) { return QString("<p><b>%1.</b> %2</p>").arg(term.name, term.meaning); }

QString wordAt(const QTextEdit& pane, QPoint place) {
  QTextCursor cursor = pane.cursorForPosition(place);
  if ((pane.cursorRect(cursor).center() - place).manhattanLength() > 2 * pane.fontMetrics().height()) return {};
  cursor.select(QTextCursor::WordUnderCursor);
  return cursor.selectedText();
}

}  // namespace

QString glossaryTip(const QString& text) {
  std::multimap<qsizetype, const Term*> byPlace;
  for (const Term& term : glossaryTerms()) {
    if (!term.pattern) continue;
    if (const qsizetype place = text.indexOf(*term.pattern); place >= 0) byPlace.emplace(place, &term);
  }
  while (byPlace.size() > kMostTermsInTip) byPlace.erase(std::prev(byPlace.end()));
  QString html;
  for (const auto& [place, term] : byPlace) html += definition(*term);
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
