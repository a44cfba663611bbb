#include "ui/shell/glossary_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScreen>
#include <QScrollBar>
#include <QTextBrowser>

#include "ui/shell/fonts.h"
#include "ui/shell/glossary.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

/// Those that `wanted` names come before those that only mention it.
std::vector<const Term*> termsMatching(const QString& wanted) {
  std::vector<const Term*> named;
  std::vector<const Term*> mentioning;
  for (const Term& term : glossaryTerms()) {
    if (term.name.contains(wanted, Qt::CaseInsensitive) || (term.pattern && wanted.contains(*term.pattern))) {
      named.push_back(&term);
    } else if (term.meaning.contains(wanted, Qt::CaseInsensitive)) {
      mentioning.push_back(&term);
    }
  }
  std::ranges::stable_partition(named,
                                [&](const Term* term) { return term->name.compare(wanted, Qt::CaseInsensitive) == 0; });
  named.insert(named.end(), mentioning.begin(), mentioning.end());
  return named;
}

}  // namespace

GlossaryDialog::GlossaryDialog(QWidget* parent) : QDialog(parent), search_(new QLineEdit), terms_(new QTextBrowser) {
  setObjectName("glossary-dialog");
  setWindowTitle("Glossary");
  search_->setObjectName("glossary-search");
  search_->setAccessibleName("Search the glossary");
  search_->setPlaceholderText("Search");
  search_->setClearButtonEnabled(true);
  terms_->setObjectName("glossary-terms");
  terms_->setAccessibleName("Terms");
  terms_->setFrameShape(QFrame::NoFrame);
  terms_->document()->setDocumentMargin(kGap);
  auto* buttons = new QDialogButtonBox;
  buttons->addButton(makeButton("Close", "glossary-close"), QDialogButtonBox::RejectRole);
  auto* column = new QVBoxLayout(this);
  column->addWidget(search_);
  column->addWidget(terms_, 1);
  column->addWidget(buttons);
  connect(search_, &QLineEdit::textChanged, this, &GlossaryDialog::list);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  resize(QSize(zoomed(620), zoomed(560)).boundedTo(screen()->availableSize() * 0.85));
  list();
}

void GlossaryDialog::list() {
  QString rows;
  for (const Term* term : termsMatching(search_->text().trimmed())) {
    rows += QString("<tr><td width='%1' style='font-weight:600'>%2</td><td>%3</td></tr>")
                .arg(zoomed(130))
                .arg(term->name.toHtmlEscaped(), term->meaning.toHtmlEscaped());
  }
  if (rows.isEmpty()) rows = "<tr><td>No term has those letters.</td></tr>";
  terms_->setHtml("<table cellspacing='0' cellpadding='5'>" + rows + "</table>");
}

void GlossaryDialog::changeEvent(QEvent* event) {
  QDialog::changeEvent(event);
  if (event->type() == QEvent::FontChange) list();
}

void GlossaryDialog::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool scrolls = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown;
  if (!scrolls) {
    QDialog::keyPressEvent(event);
    return;
  }
  const int page = terms_->verticalScrollBar()->pageStep();
  int distance = key == Qt::Key_PageUp || key == Qt::Key_PageDown ? page : fontMetrics().lineSpacing();
  if (key == Qt::Key_Up || key == Qt::Key_PageUp) distance = -distance;
  terms_->verticalScrollBar()->setValue(terms_->verticalScrollBar()->value() + distance);
}

void showGlossary(QWidget* window) {
  auto* dialog = window->findChild<GlossaryDialog*>();
  if (dialog == nullptr) dialog = new GlossaryDialog(window);
  dialog->show();
  dialog->raise();
  dialog->activateWindow();
}

}  // namespace warpdial::ui
